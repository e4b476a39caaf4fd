"""Commands that check a library of procedures, learn from it, and print what was learned."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option, Typer

from agent.cli import _options as options
from agent.cli._terminal import complain, show
from graph_store import TourgraphError
from modules.howto.learning import Knowledge, read_conceptnet
from modules.howto.library import Library, read_library
from modules.services.encoder import Encoder
from verbalizer.english import counted

library = Typer(
    help="Check a library of procedures, and learn from it.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_LibraryPath = Annotated[
    Path | None,
    Option(
        "--library", metavar="PATH", help="JSON Lines, or Markdown.  [default: the starter library]"
    ),
]
_ConceptNetFile = Annotated[
    Path | None,
    Option("--conceptnet", metavar="FILE", help="ConceptNet, for the attributes of things."),
]


@library.command("check")
def check_library(
    path: _LibraryPath = None,
    conceptnet: _ConceptNetFile = None,
    settings: options.SettingsFile = None,
) -> None:
    """Count the procedures, and name what is skipped. The status is 1 if anything is."""
    read, _ = _read(path, conceptnet, settings)
    procedures = read.procedures
    steps = sum(len(procedure.steps) for procedure in procedures)
    formal = sum(bool(procedure.pddl_domain) for procedure in procedures)
    named = {procedure.domain for procedure in procedures if procedure.domain}
    show(
        f"{counted(len(procedures), 'procedure')} with {counted(steps, 'step')}; {formal} with"
        f" PDDL; {counted(len(named), 'named domain')}; {len(read.skipped)} skipped."
    )
    if read.skipped:
        raise Exit(1)


@library.command("learn")
def learn_library(
    path: _LibraryPath = None,
    seconds: Annotated[float, Option(min=1, help="Processor time for the fine-tuning.")] = 600,
    settings: options.SettingsFile = None,
) -> None:
    """Fine-tune the extractors on the library's PDDL. Another run carries on from this one."""
    from modules.howto.learning.training.on_library import learn

    read, _ = _read(path, None, settings)
    learn(read.procedures, Encoder().embed, seconds, show)


@library.command("show")
def show_library(
    path: _LibraryPath = None,
    domain: Annotated[
        str | None, Option(metavar="NAME", help="Print this domain's action models, as PDDL.")
    ] = None,
    entities: Annotated[
        bool, Option("--entities", help="Print the typed entities, of --domain or of all.")
    ] = False,
    conceptnet: _ConceptNetFile = None,
    settings: options.SettingsFile = None,
) -> None:
    """List the domains and their procedures, or print what is learned for them."""
    read, attributes = _read(path, conceptnet, settings)
    knowledge = Knowledge(read.procedures, Encoder().embed, attributes)
    domains = knowledge.domains()
    if domain is not None and domain not in domains:
        raise TourgraphError(f"there is no domain {domain!r}; `tourgraph library show` lists them")
    if entities:
        for kind, names in knowledge.typed_entities(domain).items():
            show(f"{kind}: {' '.join(names)}")
    elif domain is not None:
        show(knowledge.action_models(domain).rstrip())
    else:
        for name, members in domains.items():
            show(f"{name} ({counted(len(members), 'procedure')})")
            for title in dict.fromkeys(procedure.title for procedure in members):
                show(f"  {title}")


def _read(
    path: Path | None, conceptnet: Path | None, settings: Path | None
) -> tuple[Library, Path | None]:
    chosen = options.settings_from(
        settings, howto__library=path, howto__conceptnet=conceptnet
    ).howto
    read = read_library(chosen.library)
    if chosen.conceptnet:
        read.skipped += read_conceptnet(chosen.conceptnet).skipped
    for message in read.skipped:
        complain(f"warning: {message}")
    return read, chosen.conceptnet
