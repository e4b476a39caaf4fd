"""Commands become plans in the graph, which a person, the robot or the simulator carries out."""

from modules.tasks.acting._module import Tasks
from modules.tasks.acting._scenes import scene_change

__all__ = ["Tasks", "scene_change"]
