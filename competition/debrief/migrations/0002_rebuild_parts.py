"""Stored parts lack the pooled groups that keep outcomes hidden. The next visit rebuilds them."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def delete_parts(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    apps.get_model("debrief", "DebriefPart").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("debrief", "0001_initial")]
    operations = [migrations.RunPython(delete_parts, migrations.RunPython.noop)]
