"""A session names the backend that signed it in, and ends if that is not in the settings."""

from django.contrib.auth import BACKEND_SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import migrations


def rename_backend(apps, schema_editor):  # type: ignore[no-untyped-def]
    store = SessionStore()
    for session in apps.get_model("sessions", "Session").objects.all():
        data = store.decode(session.session_data)
        if BACKEND_SESSION_KEY in data:
            data[BACKEND_SESSION_KEY] = "allauth.account.auth_backends.AuthenticationBackend"
            session.session_data = store.encode(data)
            session.save()


class Migration(migrations.Migration):
    dependencies = [("courses", "0003_links_already_made"), ("sessions", "0001_initial")]

    operations = [migrations.RunPython(rename_backend)]
