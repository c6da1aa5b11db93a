from django.db import migrations


class Migration(migrations.Migration):
    """On its own, as PostgreSQL alters no table whose rows the same transaction has changed."""

    dependencies = [("submissions", "0005_final_entries")]

    operations = [migrations.RemoveField("team", "selected")]
