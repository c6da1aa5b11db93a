from typing import Any

from django.db import migrations, models


def fill_final_entries(apps: Any, schema_editor: Any) -> None:
    """A team had one final entry."""
    summaries = apps.get_model("leaderboard", "TeamSummary").objects
    for pk, entry in list(summaries.exclude(entry=None).values_list("pk", "entry")):
        summaries.filter(pk=pk).update(final_entries=[entry])


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0005_adjustments_and_release"),
    ]

    operations = [
        migrations.AddField(
            model_name="teamsummary",
            name="final_entries",
            field=models.JSONField(default=list),
        ),
        migrations.AlterField(
            model_name="snapshot",
            name="kind",
            field=models.CharField(
                choices=[
                    ("feedback", "Feedback"),
                    ("public", "Public"),
                    ("final", "Final"),
                    ("splits", "Splits"),
                    ("splits_all", "Splits All"),
                ],
                max_length=10,
            ),
        ),
        migrations.RunPython(fill_final_entries, migrations.RunPython.noop),
    ]
