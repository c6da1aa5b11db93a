from datetime import UTC, datetime

import pytest
from django.utils import timezone

from competition.core import audit
from competition.core.models import Job


@pytest.mark.django_db
def test_old_and_new_values_are_kept_and_can_be_redacted():
    subject = Job.objects.create(kind="any")
    changes = {
        "Closes": (None, datetime(2030, 5, 17, 18, tzinfo=UTC)),
        "Limit": (5, 5),
        "Ada's team": (["Ada", "Bo"], ["Bo"]),
        "Shared": (False, True),
    }
    with timezone.override(UTC):
        audit.record(actor=None, subject=subject, text="Moved Ada.", changes=changes)
    audit.redact(audit.trail(subject), lambda text: text.replace("Ada", "X"))
    assert audit.trail(subject).get().in_full.splitlines() == [
        "Moved X.",
        "Closes: “” to “Fri 17 May 2030, 18:00 UTC”",
        "X's team: “X, Bo” to “Bo”",
        "Shared: “no” to “yes”",
    ]
