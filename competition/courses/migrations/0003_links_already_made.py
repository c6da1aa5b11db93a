from django.db import migrations


def note_earlier_links(apps, schema_editor):  # type: ignore[no-untyped-def]
    users = apps.get_model("courses", "User").objects
    entries = apps.get_model("core", "AuditEntry").objects
    uses = entries.filter(text__startswith="Signed in by a link from ", actor__isnull=False)
    for use in uses.exclude(text__endswith="the server's operator.").order_by("-pk"):
        later = entries.filter(actor=use.actor_id, pk__gt=use.pk)
        users.filter(pk=use.actor_id).update(
            opened_by_organizer=True,
            password_by_link=later.filter(text="Set the user name and password.").exists(),
        )
    tokens = apps.get_model("courses", "ApiToken").objects.filter(label="adduser")
    for link in apps.get_model("courses", "SignInLink").objects.filter(issuer=None):
        if token := tokens.filter(user=link.user_id).order_by("pk").last():
            link.token_digest = token.digest
            link.save()


class Migration(migrations.Migration):
    dependencies = [("core", "0002_initial"), ("courses", "0002_recovery_and_former_seats")]

    operations = [migrations.RunPython(note_earlier_links, migrations.RunPython.noop)]
