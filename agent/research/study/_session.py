"""Taking one participant through the tour, the dialogues and the ratings."""

import logging
import os
import socket
from collections.abc import Callable
from functools import partial
from pathlib import Path

from agent.ingest.importer import Progress
from agent.recordings import Problem
from agent.research.study._definition import Definition
from agent.research.study._dialogue import (
    NoRobotError,
    Screen,
    Serving,
    errors_into,
    hold,
    ready_daemon,
)
from agent.research.study._folder import FROZEN, Study
from agent.research.study._records import SCALE, STATEMENTS, Dialogue, Participant
from agent.research.study._tour import Source, freeze_tour
from agent.settings import Settings
from graph_store import StoreError, TourgraphError, copy_store
from modules.services.language_models import open_language_model

log = logging.getLogger(__name__)


async def check_study(study: Study, settings: Settings) -> Definition:
    """Load each language model once, so that none fails while a participant waits."""
    definition = study.definition()
    specs = {each.settings(settings, study.folder).llm: each.name for each in definition.conditions}
    for spec, name in specs.items():
        if model := open_language_model(spec):
            try:
                await model.load()
            except TourgraphError as error:
                raise TourgraphError(f"{study.file}: condition {name}: {error}") from error
            finally:
                await model.close()
    return definition


async def run_participant(
    study: Study,
    id: str,
    screen: Screen,
    settings: Settings,
    *,
    serving: Serving,
    tour: Source = None,
    is_typed: bool = False,
    checks_models: bool = True,
    report: Callable[[Progress | Problem], None] = lambda _: None,
) -> Participant:
    """From where they left off. With a robot in `settings` they talk aloud, unless `is_typed`."""
    definition, home = study.definition(), study.home(id)
    if definition.made_up:
        raise TourgraphError(f"{study.folder} is a made-up sample, which no person can join")
    if (known := study.participant(id)) and known.is_finished:
        raise TourgraphError(f"{id} has finished already; give each participant an id of their own")
    has_tour = (home / FROZEN).exists()
    if not has_tour and tour is None and settings.robot.url is None:
        raise TourgraphError(f"{id} needs a tour: give --robot, --tour or --from-store")
    if any(condition.mode == "wizard" for condition in definition.conditions):
        _check_port(settings.port)
    if checks_models and not known:
        screen.show("Checking the study.")
        with errors_into(Path(os.devnull)):
            await check_study(study, settings)
    with study.holding(id):
        if has_tour:
            screen.show(f"Carrying on with {id}, whose tour is stored.")
        else:
            await freeze_tour(home, tour, settings, screen, report)
        participant = study.participant(id) or study.enrol(id, definition)
        if is_typed:
            robot = settings.robot.model_copy(update={"url": None})
            settings = settings.model_copy(update={"robot": robot})
        for number, dialogue in enumerate(participant.dialogues, 1):
            if dialogue.needs_talk:
                with errors_into(home / "log.txt"):
                    await _talk(study, participant, number, settings, screen, serving)
            if dialogue.state == "held":
                await _rate(dialogue, screen, partial(study.save, participant))
    screen.show("\nThat was the last dialogue. Thank you.")
    return participant


async def _talk(
    study: Study,
    participant: Participant,
    number: int,
    settings: Settings,
    screen: Screen,
    serving: Serving,
) -> None:
    dialogue, save = participant.dialogues[number - 1], partial(study.save, participant)
    frozen, store = study.home(participant.id) / FROZEN, study.store_of(participant.id, number)
    title = f"Dialogue {number} of {len(participant.dialogues)}"
    screen.show("\nOne moment, please.")
    first_seq = study.frozen_seq(participant.id)
    if not store.exists():
        copy_store(frozen, store)
    condition = participant.definition.condition(dialogue.condition)
    try:
        async with ready_daemon(store, condition, settings, study.folder, serving) as daemon:
            screen.show(f"\n{title}{', continued' * bool(dialogue.turns)}")
            await hold(daemon, dialogue, first_seq, screen, save)
            save()
    except (EOFError, NoRobotError, StoreError):
        raise
    except Exception as error:  # Its message or traceback would name the condition.
        log.exception("%s failed", title)
        if dialogue.needs_talk:
            cause = str(error).encode(errors="replace").decode()
            dialogue.state, dialogue.error = "failed", cause or type(error).__name__
            save()
    if dialogue.state == "failed":
        screen.show(f"{title} did not work, and is left out. That is not your fault.")


async def _rate(dialogue: Dialogue, screen: Screen, save: Callable[[], None]) -> None:
    choices: dict[str, int | None] = {"skip": None}
    choices |= {text: score for score, word in SCALE.items() for text in (str(score), word.lower())}
    for name, statement in STATEMENTS.items():
        if name not in dialogue.ratings:
            screen.show(f"\nAbout the dialogue that you have just had:\n{statement}")
            screen.show("   ".join(f"{score} {word}" for score, word in SCALE.items()))
            while (choice := (await screen.read("Your rating: ")).lower()) not in choices:
                screen.show("Type a whole number from 1 to 5, or skip.")
            dialogue.ratings[name] = choices[choice]
            save()


def _check_port(port: int) -> None:
    """Now, because later this error would give the condition away."""
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        raise TourgraphError(f"the study needs port {port}, which is taken; give --port") from None
