"""Each stored competition keeps the rows and values that the first release read for it."""

from django.db import migrations
from django.db.migrations.state import StateApps


def keep_rows(apps: StateApps, _: object) -> None:
    KeptRows = apps.get_model("definition", "KeptRows")
    competitions = apps.get_model("definition", "Competition").objects.exclude(solution=None)
    KeptRows.objects.bulk_create(
        KeptRows(
            competition=competition,
            split_file=competition.solution.split_file,
            definition=competition.solution.definition,
            corrected_rows=[int(row) for row in competition.solution.corrections],
        )
        for competition in competitions.select_related("solution")
    )


def forget_rows(apps: StateApps, _: object) -> None:
    apps.get_model("definition", "KeptRows").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("definition", "0004_kept_rows")]
    operations = [migrations.RunPython(keep_rows, forget_rows)]
