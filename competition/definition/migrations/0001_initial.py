import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("courses", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Competition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("revision", models.BigIntegerField(default=0)),
                ("slug", models.SlugField(max_length=60, unique=True)),
                ("definition", models.JSONField()),
                ("seed", models.BigIntegerField()),
                ("notice", models.TextField(blank=True)),
                ("published", models.BooleanField(default=False)),
                ("closed_at", models.DateTimeField(null=True)),
                ("revealed_at", models.DateTimeField(null=True)),
                ("received", models.BigIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="competitions",
                        to="courses.course",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Solution",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("split_file", models.CharField(max_length=200)),
                ("files", models.JSONField()),
                ("definition", models.JSONField()),
                ("facts", models.JSONField()),
                ("corrections", models.JSONField(default=dict)),
                ("preview", models.JSONField()),
                ("leaks", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="solutions",
                        to="definition.competition",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ReferenceFit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_score", models.JSONField(null=True)),
                ("private_score", models.JSONField(null=True)),
                ("overall_score", models.JSONField()),
                ("sketch", models.BinaryField()),
                ("public", models.BinaryField(null=True)),
                ("private", models.BinaryField(null=True)),
                ("overall", models.BinaryField()),
                ("position", models.PositiveSmallIntegerField()),
                ("reference", models.JSONField()),
                ("predictions_file", models.CharField(max_length=200)),
                ("extra_scores", models.JSONField(default=dict)),
                (
                    "solution",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="definition.solution",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.AddField(
            model_name="competition",
            name="solution",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="definition.solution",
            ),
        ),
        migrations.CreateModel(
            name="Table",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("file", models.CharField(max_length=200)),
                ("size", models.BigIntegerField()),
                ("rows", models.BigIntegerField(null=True)),
                ("columns", models.JSONField(default=list)),
                ("uploaded_at", models.DateTimeField(auto_now_add=True)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tables",
                        to="courses.course",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="competition",
            name="table",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="competitions",
                to="definition.table",
            ),
        ),
    ]
