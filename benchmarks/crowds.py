"""Heavy and careless use, in both set-ups: python -m benchmarks.crowds [DRILL...]"""

import sys
import tempfile
from pathlib import Path

from tests.support import crowds, disk

DRILLS = (
    crowds.rush_at_the_deadline,
    crowds.bodies_that_never_end,
    crowds.a_table_small_only_when_packed,
    crowds.creations_at_once,
    crowds.slow_rejected_workbooks,
    crowds.a_large_deletion,
    disk.disk_follows_the_data,
    disk.disk_with_four_decimals,
    disk.damaged_files,
    disk.rejected_files_and_orphans,
)
by_name = {drill.__name__: drill for drill in DRILLS}
if unknown := set(sys.argv[1:]) - set(by_name):
    sys.exit(f"There is no drill {', '.join(unknown)}. They are: {', '.join(by_name)}.")
for set_up in (crowds.one_command, crowds.department):
    print(set_up.__name__, flush=True)
    with tempfile.TemporaryDirectory() as folder, set_up(Path(folder)) as site:
        for name in sys.argv[1:] or by_name:
            print(f"  {by_name[name](site)}.", flush=True)
