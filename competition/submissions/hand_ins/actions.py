"""Taking a hand-in."""

from datetime import timedelta

from django.core.files.base import File
from django.db import transaction

from competition.core.arrival import arrived_at
from competition.core.discarding import discard
from competition.core.errors import Conflict, Refusal, TooLarge, TooMany
from competition.core.file_names import safe_name
from competition.definition.access import CompetitionAccess
from competition.definition.actions import locked
from competition.definition.models import Competition
from competition.submissions.allowance import require_accepted
from competition.submissions.files import stored
from competition.submissions.models import HandIn
from competition.submissions.teams import ensure_team
from scoring.wording import joined

MOST_BYTES = 100 * 10**6
A_DAY, BYTES_A_DAY = 50, 10**9  # for a person, in 24 hours


def hand_in_too_large() -> TooLarge:
    """The refusal of a file over `MOST_BYTES`."""
    return TooLarge(
        f"A hand-in can be {MOST_BYTES // 10**6} MB at most. Leave out data and fitted models."
    )


def hand_in(*, access: CompetitionAccess, upload: "File[bytes]", kind: str) -> HandIn:
    """Store the file, then commit its row. It replaces the team's earlier one of that kind."""
    received_at = arrived_at()
    access.require_started()
    if access.membership.is_organizer:
        raise Conflict("Hand-ins are for students, and you organize this course.")
    kind = _kind_asked_for(access.competition, kind)
    if upload.size > MOST_BYTES:
        raise hand_in_too_large()
    if not upload.size:
        raise Refusal("That file is empty, so nothing was handed in.")
    new = HandIn(
        competition=access.competition,
        author=access.membership,
        kind=kind,
        received_at=received_at,
        file_name=safe_name(upload.name or "", otherwise="hand-in"),
    )
    with stored(new, upload):
        _enter(access, new)
    return new


def _kind_asked_for(competition: Competition, kind: str) -> str:
    kinds = competition.rules.hand_in
    if not kinds:
        raise Conflict("This competition asks for no hand-in.")
    if (kind := kind.strip().lower()) not in kinds:
        raise Refusal(f"The kind of a hand-in is {joined(kinds, 'or')}, not “{kind[:30]}”.")
    return kind


@transaction.atomic
def _enter(access: CompetitionAccess, new: HandIn) -> None:
    competition, now = locked(access.competition), new.received_at
    new.days_late = require_accepted(competition, access.membership, now)
    own = competition.hand_ins.filter(author=new.author, received_at__gt=now - timedelta(days=1))
    sizes = [new.file_size, *own.values_list("file_size", flat=True)]
    if len(sizes) > A_DAY or sum(sizes) > BYTES_A_DAY:
        raise TooMany(f"You can hand in {A_DAY} files, or 1 GB, in 24 hours. Try again later.")
    new.save()
    team = ensure_team(access)
    team.hand_ins.add(new)
    # By arrival, since a large file can be stored after a small one that came later.
    *earlier, _ = team.hand_ins.filter(kind=new.kind)
    team.hand_ins.remove(*earlier)
    # Whoever has left the team keeps their copy. The rows stay, for the limit and the record.
    unheld = competition.hand_ins.filter(pk__in=[one.pk for one in earlier], teams=None)
    files = list(unheld.values_list("file", flat=True))
    unheld.update(file="")
    transaction.on_commit(lambda: discard(files), robust=True)
