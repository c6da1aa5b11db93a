from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("submissions", "0007_hand_ins"),
    ]

    operations = [
        migrations.AddField(
            model_name="submission",
            name="earlier_authors",
            field=models.JSONField(null=True),
        ),
    ]
