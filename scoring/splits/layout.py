"""The columns that a split adds to the organizer's own."""

PREFIX = "holdout:"
ID = f"{PREFIX}id"
ROW = f"{PREFIX}row"  # the row's position in the organizer's table
PLACE = f"{PREFIX}place"  # test rows are listed in this order, which is random
UNIT = f"{PREFIX}unit"  # the independent draw: a unit, or a block of time
TEST = f"{PREFIX}test"  # 0 for the competition's own rows, then 1, 2, ... for the extra tests
USAGE = f"{PREFIX}usage"
FILE = f"{PREFIX}file"  # with data.files, what the students' zips call the row's file
UNCORRECTED = f"{PREFIX}uncorrected:"  # before an outcome's name: as it was, if any was corrected

# The values of USAGE. EITHER is hidden but not yet assigned to a side. Extra tests are private.
TRAIN, PUBLIC, PRIVATE, IGNORED, EITHER = range(5)
USAGE_NAMES = ("Train", "Public", "Private", "Ignored")
