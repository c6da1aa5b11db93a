"""What each learning system exports, and what its importer asks for."""

from competition.core.errors import Refusal
from competition.leaderboard.gradebooks.systems.blackboard import Blackboard
from competition.leaderboard.gradebooks.systems.brightspace import Brightspace
from competition.leaderboard.gradebooks.systems.canvas import Canvas
from competition.leaderboard.gradebooks.systems.moodle import Moodle
from competition.leaderboard.gradebooks.systems.system import System
from competition.leaderboard.gradebooks.table import GradeTable

SYSTEMS = {one.name.lower(): one for one in (Canvas(), Moodle(), Blackboard(), Brightspace())}


def system_of(table: GradeTable) -> System:
    # Moodle's headers are the least particular, so it is asked last.
    for name in ("canvas", "brightspace", "blackboard", "moodle"):
        if SYSTEMS[name].exported(table):
            return SYSTEMS[name]
    raise Refusal(
        f"This file starts with “{', '.join(table.header[:4])[:80]}”, which isn't how Canvas, "
        "Moodle, Blackboard or Brightspace exports a gradebook. Upload it as it was exported."
    )
