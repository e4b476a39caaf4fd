"""Slots that are filled with a stock phrase. A phrase may hold slots of its own."""

_TEXT = {
    "side": "left|right",
    "count": "one|two|three|four|five|ten|2|3|4|6|1.5|0.5|twenty|30|fifty|a couple of|a few",
    "length": (
        "{count} meters|{count} metres|one meter|a metre|half a meter|{count} feet|{count} m"
        "|{count} centimeters|{count} cm|{count} paces|a meter and a half|a foot|{count} inches"
    ),
    "angle": (
        "45 degrees|90 degrees|ninety degrees|thirty degrees|180 degrees|{count} degrees"
        "|forty five degrees|a quarter turn|a hundred and twenty degrees"
    ),
    "door": "first|second|third|fourth|next|last|2nd|3rd",
    "hall": "corridor|corridor|hall|hallway|passage",
    "then": "and|then|and then|after that||next|and from there|now",
    "motion": (
        "go forward {length}|move back {length}|turn {side}|turn around|forward {length}"
        "|rotate {angle} to the {side}|back up {length}|drive {length} straight ahead"
        "|turn {side} {angle}|go straight for {length}|reverse a little"
    ),
    "set_off": (
        "go out|go out and turn {side}|exit the room to the {side}|leave {pname}|get out"
        "|exit {pname} and go {side}|make a {side} out of the door|head out of {pname}"
        "|go {side} as you leave|come out of the office|walk out and cross the {hall}"
        "|from {pname} turn {side}|step outside|turn {side} out of {pname}|go straight out"
    ),
    "leg": (
        "turn {side}|follow the {hall}|go down the {hall}|take a {side} at the corner"
        "|pass the {thing}|go past {a_thing} and {a_thing}|keep going straight"
        "|make a {side} at the {thing}|at the junction go {side}|walk to the end of the {hall}"
        "|go straight through the intersection|you will see {a_thing} on your {side}"
        "|continue until you reach the {thing}|cross {pname}|skip {count} doors|bear {side}"
        "|take the {door} {side}|advance along the {hall} passing {count} {things}"
        "|when you get to the {thing} turn {side}|go by {pname}|turn {side} again"
        "|after the {thing} hang a {side}|proceed forward to the next corner"
    ),
    "legs": (
        "{leg}|{leg} {then} {leg}|{leg} {then} {leg}|{leg} {leg} {then} {leg}"
        "|{leg} {then} {leg} {then} {legs}"
    ),
    "arrive": (
        "take the {door} door on the {side}|enter the {door} room on your {side}|enter {pname}"
        "|it's the {door} door on your {side}|{pname} is on the {side}|go in on the {side}"
        "|turn {side} into {pname}|go in the door straight ahead|stop at the {thing}"
        "|enter the room just after the {thing}|{pname} will be right in front of you"
        "|you have arrived|go into the office opposite the {thing}|enter {pname} on your {side}"
    ),
    "switch": "turn on|turn off|switch on|switch off|open|close|shut",
    "chore": (
        "put the {thing} in the {thing}|put {a_thing} on the {thing}|{switch} the {thing}"
        "|bring me {a_thing}|take the {thing} to {pname}|throw away the {thing}|wash the {thing}"
        "|heat the {thing}|{switch} the light in {pname}|move all the {things} to the {thing}"
        "|grab {count} {things}|find the {thing}|pick up the {thing}|leave it on the {thing}"
        "|place {count} {things} inside the {thing}|get the {thing} from {pname}|sit on the {thing}"
    ),
}
PHRASES = {slot: text.split("|") for slot, text in _TEXT.items()}
