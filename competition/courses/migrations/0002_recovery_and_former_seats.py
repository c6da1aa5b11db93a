from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="membership",
            name="former_seat",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="seat",
            name="owner_is_new",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="signinlink",
            name="token_digest",
            field=models.CharField(default="", max_length=64),
        ),
        migrations.AddField(
            model_name="user",
            name="opened_by_organizer",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="user",
            name="password_by_link",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="user",
            name="sign_outs",
            field=models.PositiveIntegerField(default=0),
        ),
    ]
