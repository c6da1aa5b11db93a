from django.db import migrations
from django.db.migrations.state import StateApps


def points_to_rules(apps: StateApps, _: object) -> None:
    """Points for a name that is not on the board gave nothing, so they become no rule."""
    competitions = apps.get_model("definition", "Competition").objects
    fits = apps.get_model("definition", "ReferenceFit").objects
    for competition in competitions.filter(reference_points__isnull=False).distinct():
        if competition.definition["split"]["kind"] == "per_team":
            continue
        saved = dict(competition.reference_points.order_by("pk").values_list("reference", "points"))
        names = list(saved)  # of a clone whose split is still being prepared
        if competition.solution_id:
            own = fits.filter(solution=competition.solution_id).order_by("position")
            names = [reference["name"] for reference in own.values_list("reference", flat=True)]
        competition.definition["grading"] = [
            {"kind": "reach", "reference": name, "points": saved[name]}
            for name in names
            if name in saved
        ]
        competition.save(update_fields=["definition"])


class Migration(migrations.Migration):
    dependencies = [
        ("definition", "0005_earlier_kept_rows"),
        ("leaderboard", "0003_early_look"),
    ]
    operations = [migrations.RunPython(points_to_rules)]
