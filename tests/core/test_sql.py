from competition.core.sql import Columns
from competition.definition.models import Competition, Solution
from competition.submissions.models import Submission, Team


def test_plain_sql_reads_rows_as_the_orm_does(room):
    room.open()
    room.student("ada").submit(b"no", settings="k=5")
    for model in (Competition, Solution, Submission, Team):
        [read] = Columns(model, "own").fetch(f"FROM {model._meta.db_table} own")
        for field in model._meta.fields:
            found, expected = (getattr(row, field.attname) for row in (read, model.objects.get()))
            assert (type(found), found) == (type(expected), expected), field
