"""Saved points become rules. `test_released_data.py` compares whole gradebooks."""

from importlib import import_module

from django.db import connection
from django.db.migrations.loader import MigrationLoader

from competition.definition.models import Competition

MIGRATION = import_module("competition.leaderboard.migrations.0004_grading_rules")


def test_only_points_that_counted_become_rules(room):
    room.open(slug="own", split={"kind": "per_team", "hidden": 80})
    room.open()
    apps = MigrationLoader(connection).project_state(("leaderboard", "0004_grading_rules")).apps
    points = apps.get_model("leaderboard", "ReferencePoints")
    with connection.schema_editor() as editor:
        editor.create_model(points)
    try:
        for competition in Competition.objects.all():
            for name, worth in (("Straight line", 2.5), ("Gone", 9), ("Training mean", 0)):
                points.objects.create(competition_id=competition.pk, reference=name, points=worth)
        MIGRATION.points_to_rules(apps, None)
    finally:
        with connection.schema_editor() as editor:
            editor.delete_model(points)
    own, line = (one.spec.grading for one in Competition.objects.order_by("pk"))
    assert own == []
    assert [(rule.reference, rule.points) for rule in line] == [
        ("Training mean", 0),
        ("Straight line", 2.5),
    ]
