from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("refits", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="refit",
            name="earlier_authors",
            field=models.JSONField(null=True),
        ),
    ]
