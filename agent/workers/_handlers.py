"""From a request to the service that fulfils it."""

from collections.abc import Awaitable, Callable, Collection
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial

from agent.settings import Service, Settings
from agent.workers._messages import (
    CHAT,
    HYPOTHESES,
    LONGEST_DEADLINE,
    MOST_TOKENS,
    Chat,
    Detect,
    Embed,
    Look,
    Offer,
    Recognize,
    Request,
    array_bytes,
    parse,
)
from agent.workers._talk import in_chunks
from graph_store import TourgraphError
from modules.protocols.language import LanguageModel
from modules.protocols.speech import Recognizer
from modules.services.language_models import open_language_model
from modules.services.sight.vocabulary import common_things
from modules.services.speech import open_recognizer
from modules.services.threads import in_thread
from modules.services.vision import Owl, Siglip

SendPiece = Callable[[str], Awaitable[None]]


@dataclass(frozen=True)
class Services:
    detector: Owl | None = None
    checker: Siglip | None = None
    recognizer: Recognizer | None = None
    language_model: LanguageModel | None = None


def open_services(settings: Settings, wanted: Collection[Service]) -> Services:
    """Not yet loaded."""
    sight, sees = settings.detector, "detector" in wanted
    return Services(
        Owl(sight.model, engine=sight.engine, detail=sight.detail) if sees else None,
        Siglip(sight.second_look, sight.engine) if sees and sight.second_look != "none" else None,
        open_recognizer(settings.hearing.recognizer) if "speech" in wanted else None,
        open_language_model(settings.llm) if "language" in wanted else None,
    )


def with_detail(detector: Owl, settings: Settings) -> str:
    return f"{detector.model} at detail {settings.detector.detail:g}"


@dataclass(frozen=True)
class Handler:
    """Does one job at a time."""

    offer: Offer
    service: Service
    answer: Callable[[Request, bytes, SendPiece], Awaitable[bytes]]


async def load_handlers(services: Services, settings: Settings) -> list[Handler]:
    """Nothing is offered before it is loaded, so that no job waits for that."""
    handlers = []
    if owl := services.detector:
        weights = await in_thread(partial(_load, owl))
        pictures = Offer(lane="detector", model=with_detail(owl, settings), weights=weights)
        for offer in (pictures, Offer(lane="word", model=owl.model, weights=weights)):
            handlers.append(Handler(offer, "detector", partial(_detect, owl)))
    if siglip := services.checker:
        weights = await in_thread(partial(_load, siglip))
        offer = Offer(lane="second look", model=siglip.model, weights=weights)
        handlers.append(Handler(offer, "detector", partial(_look, siglip)))
    if recognizer := services.recognizer:
        await recognizer.load()
        offer = Offer(lane="speech", model=recognizer.spec)
        handlers.append(Handler(offer, "speech", partial(_recognize, recognizer)))
    if model := services.language_model:
        await model.load()
        offer = Offer(lane="language", model=model.spec)
        handlers.append(Handler(offer, "language", partial(_chat, model)))
    return handlers


def _load(network: Owl | Siglip) -> str:
    network.load()
    network.words(common_things())
    return network.weights


async def _detect(owl: Owl, request: Request, picture: bytes, _: SendPiece) -> bytes:
    if isinstance(request, Detect):
        return (await in_thread(partial(owl.regions, picture))).to_bytes()
    return await _embed(owl, request)


async def _look(siglip: Siglip, request: Request, picture: bytes, _: SendPiece) -> bytes:
    if isinstance(request, Look):
        return array_bytes(await in_thread(partial(siglip.look, picture, request.box)))
    return await _embed(siglip, request)


async def _embed(network: Owl | Siglip, request: Request) -> bytes:
    if not isinstance(request, Embed):
        raise _wrong_handler(request)
    return array_bytes(await in_thread(partial(network.words, request.words)))


async def _recognize(recognizer: Recognizer, request: Request, audio: bytes, _: SendPiece) -> bytes:
    if not isinstance(request, Recognize):
        raise _wrong_handler(request)
    return HYPOTHESES.dump_json(await recognizer.recognize(in_chunks(audio), tuple(request.hints)))


async def _chat(model: LanguageModel, request: Request, prompt: bytes, send: SendPiece) -> bytes:
    if not isinstance(request, Chat):
        raise _wrong_handler(request)
    chat = parse(CHAT, prompt)
    if not (0 < chat.max_tokens <= MOST_TOKENS and chat.deadline <= LONGEST_DEADLINE):
        raise TourgraphError(f"a worker writes 1 to {MOST_TOKENS} tokens, for at most a day")
    if request.method == "prepare":
        await model.prepare(chat)
    else:
        async with aclosing(model.stream(chat)) as pieces:
            async for piece in pieces:
                await send(piece)
    return b""


def _wrong_handler(request: Request) -> TourgraphError:
    return TourgraphError(f"this service does not {request.method}")
