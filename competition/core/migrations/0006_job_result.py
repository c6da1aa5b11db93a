from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("core", "0005_web_process")]

    operations = [migrations.AddField("job", "result", models.JSONField(null=True))]
