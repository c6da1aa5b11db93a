"""The columns that a split adds to the organizer's own, and the names of its tests and files."""

from scoring.spec import Spec

PREFIX = "holdout:"
ID = f"{PREFIX}id"
ROW = f"{PREFIX}row"  # the row's position in the organizer's table
PLACE = f"{PREFIX}place"  # test rows are listed in this order, which is random
UNIT = f"{PREFIX}unit"  # the independent draw: a unit, or a block of time
TEST = f"{PREFIX}test"  # 0 for the competition's own rows, then 1, 2, ... for the extra tests
USAGE = f"{PREFIX}usage"
# With split.outcomes_later, a hidden row's USAGE is IGNORED until it has an outcome.
SIDE = f"{PREFIX}side"  # its usage once it has one
UPLOADED = f"{PREFIX}uploaded"  # when its outcome first came, in seconds since 1970, or NaN
ADDED = f"{PREFIX}added"  # if there are any: training rows that came after the class had the rest
FILE = f"{PREFIX}file"  # with data.files, what the students' zips call the row's file
UNCORRECTED = f"{PREFIX}uncorrected:"  # before an outcome's name: as it was, if any was corrected

# The values of USAGE. EITHER is hidden but not yet assigned to a side. Extra tests are private.
TRAIN, PUBLIC, PRIVATE, IGNORED, EITHER = range(5)
USAGE_NAMES = ("Train", "Public", "Private", "Ignored")


def tests_of(spec: Spec) -> list[str]:
    """Their names, in the order of the values of TEST. The competition's own has an empty one."""
    return ["", *(test.name for test in spec.extra_tests)]


def file_name(kind: str, test: str, ending: str = ".csv") -> str:
    """That of a test's rows or outcomes, such as test.csv or solution_1997.csv."""
    return f"{kind}_{test}{ending}" if test else kind + ending
