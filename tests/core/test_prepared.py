from datetime import UTC, datetime, timedelta

from competition.core.models import Job
from competition.core.prepared import prepared, prepared_update

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)


def since(kind, moment):
    return Job.objects.filter(kind=kind, received_at__gt=moment, status="queued").order_by("pk")


def test_a_prepared_query_answers_as_the_orm_does_for_each_set_of_values(db):
    for hours, kind in enumerate(["a", "b", "a", "it's %s", "a"]):
        Job.objects.create(
            kind=kind, received_at=NOON + timedelta(hours=hours), arguments={"n": hours}
        )
    quick, sizes = prepared(since), []
    for values in [("a", NOON), ("a", NOON + timedelta(hours=3)), ("it's %s", NOON), ("c", NOON)]:
        found = [(job.pk, job.arguments, job.received_at) for job in quick(*values)]
        assert found == list(since(*values).values_list("pk", "arguments", "received_at"))
        sizes.append(len(found))
    assert sizes == [2, 1, 1, 0]


def test_a_prepared_update_changes_only_the_rows_asked_for(db):
    Job.objects.bulk_create(Job(kind=kind) for kind in "aab")
    rename = prepared_update(lambda old, new: (Job.objects.filter(kind=old), {"kind": new}))
    assert [rename("a", "c"), rename("a", "d"), rename("b", "e")] == [2, 0, 1]
    assert sorted(Job.objects.values_list("kind", flat=True)) == ["c", "c", "e"]
