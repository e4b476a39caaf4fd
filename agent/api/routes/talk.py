"""Asking, and reading conversations with their evidence."""

import io
from collections.abc import AsyncIterator
from typing import Literal

from fastapi import APIRouter, Request

from agent.api import _replies as replies
from agent.api import _throttle
from agent.api._http import Json, body, computed, existing, read, takes
from agent.api._throttle import ConcurrencyLimit, TooManyError, client_of
from agent.api.evidence import evidence_of, prompt_of, stages_of
from agent.client.requests import Question, Sequel
from agent.daemon import Daemon
from agent.runtime import Reply
from graph_store import GraphView, Node, NodeType, TourgraphError
from graph_store.records import UtteranceRecord
from modules.driving import TOLD_TO_STOP, says_stop
from modules.protocols.dialogue import is_from_person
from modules.protocols.speech import SAMPLE_RATE
from modules.services.threads import in_thread

_MOST_TURNS, _LONGEST_SPEECH = 2000, 30


def routes(daemon: Daemon) -> APIRouter:
    router, view = APIRouter(tags=["conversation"]), daemon.runtime.manager.view
    waiting = ConcurrencyLimit(_throttle.WAITING_QUESTIONS, "questions")

    @router.post("/ask", **takes(Question))
    async def ask(request: Request) -> Json[Reply]:
        """Say something to the robot. The reply has `fault` if its text is an apology."""
        question = await read(Question, request)
        try:
            with waiting.held_by(client_of(request)):
                reply = await daemon.ask(
                    question.text,
                    question.conversation_name,
                    mode=question.mode,
                    parameters=question.parameters,
                    prompts=question.prompts,
                    speak=question.speak,
                    is_visitor=question.is_visitor,
                )
        except TooManyError:
            if says_stop(question.text):
                daemon.halt(TOLD_TO_STOP)
            raise
        return Json(reply)

    @router.post("/sequel", **takes(Sequel))
    async def sequel(request: Request) -> Json[Reply | replies.Nothing]:
        """Waits for what follows a `reply` that `has_sequel`. Gives `{}` if nothing does."""
        asked = await read(Sequel, request)
        with waiting.held_by(client_of(request)):
            remark = await daemon.runtime.sequel(
                existing(view(), asked.reply, NodeType.UTTERANCE).id
            )
        return Json(remark or {})

    @router.post("/transcribe", **takes("audio/*"))
    async def transcribe(request: Request) -> Json[replies.Text]:
        """Up to 30 seconds of WAV, WebM, Ogg or MP4 sound. Gives its `text`, and keeps nothing."""

        async def chunks() -> AsyncIterator[bytes]:
            yield samples

        with waiting.held_by(client_of(request)):
            data = await body(request)
            samples = await in_thread(lambda: _samples(data))
            heard = await daemon.transcribe(chunks())
        return Json({"text": heard[0].text if heard else ""})

    @router.get("/conversations")
    async def conversations() -> Json[replies.Conversations]:
        """The latest conversations."""
        return await computed(lambda: {"conversations": _conversations(view())})

    @router.get("/conversation")
    async def conversation(name: str) -> Json[replies.Turns]:
        """Its turns, oldest first."""
        nodes = view().nodes(
            NodeType.UTTERANCE, conversation=name, newest_first=True, limit=_MOST_TURNS
        )
        return await computed(lambda: {"turns": [_turn(node) for node in reversed(nodes)]})

    @router.get("/replies/{id}")
    async def reply(id: str) -> Json[replies.Grounds]:
        """What a reply rests on, and how long each stage of it took."""
        graph = view()
        node = existing(graph, id, NodeType.UTTERANCE)
        return await computed(lambda: _grounds(graph, node))

    return router


def _grounds(graph: GraphView, reply: Node) -> replies.Grounds:
    said, stored = UtteranceRecord.of(reply), reply.attributes
    return {
        "text": reply.content,
        # What was not recorded is null here, and not the record's default.
        "mode": said.mode if "mode" in stored else None,
        "query": said.query,
        "parameters": dict(said.parameters) if "parameters" in stored else None,
        "prompts": dict(said.prompts) if "prompts" in stored else None,
        "graph_seq": said.graph_seq,
        "route": said.route,
        "prompt": prompt_of(graph, reply),
        "stages": stages_of(graph, reply),
        # As it was then, since an object may since have been merged or rejected.
        "evidence": evidence_of(graph.at(reply.stamp.seq), reply),
    }


def _turn(node: Node) -> replies.ConversationTurn:
    speaker: Literal["person", "robot"] = "person" if is_from_person(node) else "robot"
    return {"id": node.id, "time": node.observed_at, "speaker": speaker, "text": node.content}


def _conversations(graph: GraphView) -> list[replies.Conversation]:
    found: dict[str, replies.Conversation] = {}
    for node in graph.nodes(NodeType.UTTERANCE, newest_first=True, limit=_MOST_TURNS):
        if (name := node.conversation) and is_from_person(node):
            entry = found.setdefault(
                name, {"name": name, "time": node.observed_at, "turns": 0, "opening": ""}
            )
            entry.update({"turns": entry["turns"] + 1, "opening": node.content[:200]})
    return list(found.values())


def _samples(data: bytes) -> bytes:
    import av

    # Other formats, such as playlists, could make FFmpeg open files and addresses.
    options = {"format_whitelist": "wav,matroska,webm,ogg,mov,mp4"}
    samples, resampler = bytearray(), av.AudioResampler("s16", "mono", SAMPLE_RATE)
    try:
        with av.open(io.BytesIO(data), "r", options=options) as container:
            for frame in container.decode(audio=0):
                samples += b"".join(
                    part.to_ndarray().tobytes() for part in resampler.resample(frame)
                )
                if len(samples) > 2 * SAMPLE_RATE * _LONGEST_SPEECH:
                    raise TourgraphError(f"the sound is longer than {_LONGEST_SPEECH} seconds")
    except (av.FFmpegError, ValueError, IndexError, EOFError) as error:
        raise TourgraphError("this is not WAV, WebM, Ogg or MP4 sound") from error
    return bytes(samples)
