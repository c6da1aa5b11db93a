"""The first release recorded no downloads, so whatever a class could get counts as handed out."""

from django.db import migrations
from django.db.migrations.state import StateApps


def record_handouts(apps: StateApps, _: object) -> None:
    Handout = apps.get_model("definition", "Handout")
    openings = apps.get_model("core", "AuditEntry").objects.filter(text="Opened the competition.")
    solutions = apps.get_model("definition", "Solution").objects.select_related("competition")
    for solution in solutions.defer("preview", "leaks", "corrections"):
        competition = solution.competition
        # A new split that couldn't be made left a draft with the split that the class had.
        opened = openings.filter(
            subject=f"competition:{competition.pk}", at__gte=solution.created_at
        )
        current = solution.pk == competition.solution_id
        if not (current and competition.published) and not opened.exists():
            continue
        shared = competition.revealed_at and competition.definition["rules"]["share_solution"]
        Handout.objects.bulk_create(
            Handout(
                course_id=competition.course_id,
                competition=competition,
                title=competition.definition["title"],
                split_file=solution.split_file,
                definition=solution.definition,
                name=name,
            )
            for name in (solution.files if shared else solution.facts["student_files"])
        )


def forget_handouts(apps: StateApps, _: object) -> None:
    apps.get_model("definition", "Handout").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("core", "0002_initial"), ("definition", "0002_handouts")]
    operations = [migrations.RunPython(record_handouts, forget_handouts)]
