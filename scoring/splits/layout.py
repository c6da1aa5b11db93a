"""The columns that a split adds to the organizer's own."""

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
