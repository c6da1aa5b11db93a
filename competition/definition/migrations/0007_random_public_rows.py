"""Stored splits by time dealt their public rows at random, which is no longer the default."""

from django.db import migrations
from django.db.migrations.state import StateApps


def say_random(apps: StateApps, _: object) -> None:
    for name in ("Competition", "Solution", "Handout", "KeptRows"):
        rows = apps.get_model("definition", name).objects
        for pk, definition in list(rows.values_list("pk", "definition")):
            if definition["split"]["kind"] == "time":
                definition["split"].setdefault("public_rows", "random")
                rows.filter(pk=pk).update(definition=definition)
    for job in apps.get_model("core", "Job").objects.filter(kind="prepare"):
        if (split := job.arguments["definition"]["split"])["kind"] == "time":
            split.setdefault("public_rows", "random")
            job.save(update_fields=["arguments"])


class Migration(migrations.Migration):
    dependencies = [("definition", "0006_benchmarks")]
    operations = [migrations.RunPython(say_random, migrations.RunPython.noop)]
