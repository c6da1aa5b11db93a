from typing import Any

from django.db import migrations, models


def forget_standings(apps: Any, schema_editor: Any) -> None:
    """They are built again from the stored results, with today's flags."""
    for model in ("TeamSummary", "Snapshot"):
        apps.get_model("leaderboard", model).objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0001_initial")]

    operations = [
        migrations.RemoveField("teamsummary", "early"),
        migrations.AddField("teamsummary", "first", models.BigIntegerField(null=True)),
        migrations.AddField("teamsummary", "choices", models.JSONField(default=list)),
        migrations.AddField("teamsummary", "chosen", models.BinaryField(null=True)),
        migrations.RunPython(forget_standings, migrations.RunPython.noop),
    ]
