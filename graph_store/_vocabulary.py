"""The built-in node types and relations. Any other string is as valid."""

from enum import StrEnum


class NodeType(StrEnum):
    TOUR = "tour"
    POSITION = "position"
    IMAGE = "image"
    REGIONS = "regions"
    UNSEEN = "unseen"
    ENTITY = "entity"
    OBJECT = "object"
    REVIEW = "review"
    FINDING = "finding"
    ALIGNMENT = "alignment"
    PLACE_NAME = "place_name"
    LOCATION = "location"
    VISIT = "visit"
    SIGHTING = "sighting"
    MOVEMENT = "movement"
    GAP = "gap"
    UTTERANCE = "utterance"
    HYPOTHESIS = "hypothesis"
    INTENT = "intent"
    DRAFT = "draft"
    PROPOSAL = "proposal"
    ACTION = "action"
    FACT = "fact"
    FAULT = "fault"
    ERASURE = "erasure"


class Relation(StrEnum):
    IN = "in"
    IN_LOCATION = "in_location"
    TAKEN_AT = "taken_at"
    FOLLOWS = "follows"
    RESPONDS_TO = "responds_to"
    SUPPORTED_BY = "supported_by"
    SAME_AS = "same_as"
