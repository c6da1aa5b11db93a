"""Stored parts lack the pooled groups that keep outcomes hidden. The next visit rebuilds them."""

import json

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def delete_parts(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    parts = apps.get_model("debrief", "DebriefPart").objects
    parts.exclude(kind="debrief_references").delete()
    # Refits take up to a minute, so they stay unless bias and variance are now found otherwise.
    for pk, content, definition in parts.values_list("pk", "content", "solution__definition"):
        if json.loads(content)["bias_variance"] or definition["data"].get("truth"):
            parts.filter(pk=pk).delete()


class Migration(migrations.Migration):
    dependencies = [("debrief", "0001_initial")]
    operations = [migrations.RunPython(delete_parts, migrations.RunPython.noop)]
