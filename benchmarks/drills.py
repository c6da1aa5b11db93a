"""1,000 uploads across 20 faults: python -m benchmarks.drills, as root."""

import tempfile
from pathlib import Path

from tests.support.drills import Department, OneCommand, drill

for kind, faults, uploads in ((OneCommand, 5, 250), (Department, 15, 750)):
    with tempfile.TemporaryDirectory() as folder:
        acknowledged, refused, unanswered = drill(
            kind, Path(folder), faults=faults, uploads=uploads
        )
    print(
        f"{kind.__name__}: {faults} faults; {acknowledged} acknowledged, each scored once and "
        f"rightly; {refused} refused or unanswered, of which {unanswered} were stored and scored"
    )
