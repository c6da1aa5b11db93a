from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0002_choices")]

    operations = [migrations.AddField("teamsummary", "early", models.BigIntegerField(null=True))]
