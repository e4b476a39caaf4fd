"""Studies, and a participant who follows a script."""

import inspect

from agent import Settings
from agent.api.server import serving
from agent.research.study import Study, run_participant
from tests.building import recording

SHORT = [("hallway", 4, (1, 0), {"plant": 0.9}), ("kitchen", 4, (0, 1), {"fridge": 0.9})]
VERBAL = 'mode = "verbal"\nllm = "openai:secret-model"'


def define(folder, seed=1, **conditions):
    folder.mkdir(exist_ok=True)
    tables = (f'[[conditions]]\nname = "{name}"\n{rest}\n' for name, rest in conditions.items())
    (folder / "study.toml").write_text(f"seed = {seed}\n{''.join(tables)}")
    return Study(folder)


class Script:
    """Each step is a line to type, or a coroutine function that gives one."""

    def __init__(self, *steps):
        self.steps, self.shown = list(steps), []

    def show(self, text):
        self.shown.append(text)

    async def read(self, prompt):
        if not self.steps:
            raise EOFError
        step = self.steps.pop(0)
        return await step() if inspect.iscoroutinefunction(step) else step

    @property
    def text(self):
        return "\n".join(self.shown)

    @property
    def replies(self):
        return [line.removeprefix("Robot: ") for line in self.shown if line.startswith("Robot: ")]


async def take_part(study, id, *steps, settings=None, **options):
    script = Script(*steps)
    options.setdefault("tour", recording(SHORT))
    await run_participant(
        study, id, script, settings or Settings(port=0), serving=serving, **options
    )
    assert script.steps == []
    return script


def all_bytes(folder):
    return b"".join(
        bytes(file.relative_to(folder)) + (file.read_bytes() if file.is_file() else b"")
        for file in sorted(folder.rglob("*"))
    )
