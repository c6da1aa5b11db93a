"""The least that Django can do on waitress and the same database: read a row, or store a file."""

import json
import os
import sys
import uuid
from pathlib import Path

import django
import environ
import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection, models
from django.http import JsonResponse
from django.urls import path

port, folder, database_url = int(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
sqlite = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": folder / "bare.sqlite3",
    "OPTIONS": {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    },
}
database = environ.Env.db_url_config(database_url) if database_url else sqlite
settings.configure(
    SECRET_KEY="benchmark",
    ALLOWED_HOSTS=["127.0.0.1"],
    MIDDLEWARE=["django.middleware.common.CommonMiddleware"],  # for keep-alive
    ROOT_URLCONF=__name__,
    DATABASES={"default": {**database, "CONN_MAX_AGE": None}},
    LOGGING={"version": 1, "loggers": {"waitress.queue": {"level": "ERROR"}}},
)
django.setup()


class Upload(models.Model):
    name = models.CharField(max_length=40)

    class Meta:
        app_label = "bare"


def empty(request):
    return JsonResponse({"name": Upload.objects.get(pk=1).name})


def upload(request):
    name = uuid.uuid4().hex
    with (folder / name).open("wb") as file:
        file.writelines(request.FILES["file"].chunks())
        file.flush()
        os.fsync(file.fileno())
    directory = os.open(folder, os.O_RDONLY)
    os.fsync(directory)
    os.close(directory)
    return JsonResponse({"id": Upload.objects.create(name=name).pk})


urlpatterns = [path("empty", empty), path("upload", upload)]
with connection.schema_editor() as editor:
    editor.create_model(Upload)
Upload.objects.create(name="first")
options = {"host": "127.0.0.1", "port": port, "asyncore_use_poll": True, **json.loads(sys.argv[4])}
server = waitress.create_server(get_wsgi_application(), **options)
print("ready", flush=True)
server.run()
