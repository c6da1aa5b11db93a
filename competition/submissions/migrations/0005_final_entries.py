from typing import Any

from django.db import migrations, models


def keep_choices(apps: Any, _: Any) -> None:
    teams = apps.get_model("submissions", "Team").objects
    for pk, selected in teams.exclude(selected=None).values_list("pk", "selected"):
        teams.filter(pk=pk).update(chosen=[selected])


class Migration(migrations.Migration):
    dependencies = [("submissions", "0004_settings")]

    operations = [
        migrations.AddField("submission", "days_late", models.PositiveIntegerField(default=0)),
        migrations.AddField("team", "chosen", models.JSONField(default=list)),
        migrations.RunPython(keep_choices, migrations.RunPython.noop),
    ]
