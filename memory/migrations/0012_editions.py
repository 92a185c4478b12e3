from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0011_claims_in_passages")]

    operations = [
        migrations.AddField(
            "edge",
            "is_omission",
            models.BooleanField(
                default=False, db_default=False, help_text="For `supersedes`: the source's edition leaves it out."
            ),
        ),
        migrations.CreateModel(
            name="Edition",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("earlier", models.ForeignKey("memory.document", models.CASCADE, related_name="+")),
                ("later", models.ForeignKey("memory.document", models.CASCADE, related_name="+")),
                ("chance", models.FloatField(help_text="The judge's, from their names and openings.")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("earlier", "later"), name="edition_once"),
                    models.CheckConstraint(condition=models.Q(chance__range=(0, 1)), name="edition_chance_0_to_1"),
                ]
            },
        ),
    ]
