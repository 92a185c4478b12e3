from django.db import migrations, models

from memory.models.indexes import LongTextIndex


class Migration(migrations.Migration):
    dependencies = [("memory", "0010_passages_of_claims")]

    operations = [
        migrations.AddField(
            "apikey",
            "handed_over_from",
            models.CharField(blank=True, help_text="Who left, and still knows its secret.", max_length=150),
        ),
        migrations.RemoveField("claim", "quote"),
        migrations.AlterField(
            "claim", "passage", models.ForeignKey("memory.passage", models.CASCADE, related_name="claims")
        ),
        migrations.AddField(
            "claim",
            "is_dated",
            models.BooleanField(default=True, help_text="If not, `said_at` is the latest that it can have been said."),
        ),
        migrations.AddField(
            "claim", "is_quoted", models.BooleanField(default=False, help_text="It then never revives a fact.")
        ),
        migrations.AddField(
            "document",
            "reading_of",
            models.ForeignKey("memory.document", models.CASCADE, null=True, blank=True, related_name="other_readings"),
        ),
        migrations.RemoveIndex("document", "memory_docu_dataset_c3a2bf_idx"),
        migrations.AddIndex(
            "document", LongTextIndex(fields=["dataset", "external_id"], name="document_by_external_id")
        ),
        migrations.AddField(
            "document",
            "blocks",
            models.JSONField(blank=True, default=list, help_text="What its file's reader made of the text."),
        ),
        migrations.AddField(
            "document",
            "replaced_by",
            models.ForeignKey("memory.job", models.SET_NULL, null=True, blank=True, related_name="+"),
        ),
        migrations.AlterField(
            "file",
            "path",
            models.CharField(max_length=1000, blank=True, help_text="Its identity. Made up, if none was given."),
        ),
        migrations.CreateModel(
            name="Rewording",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fact", models.ForeignKey("memory.belief", models.CASCADE, related_name="rewordings")),
                ("former_text", models.TextField()),
                ("text", models.TextField()),
                ("undone", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Rivalry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kept", models.ForeignKey("memory.claim", models.CASCADE, related_name="+")),
                ("other", models.ForeignKey("memory.claim", models.CASCADE, related_name="+")),
                ("chance", models.FloatField(help_text="That they clash.")),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("kept", "other"), name="rivalry_once")]},
        ),
        migrations.CreateModel(
            name="ViewState",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("alive", "Alive"),
                            ("candidate", "Candidate"),
                            ("superseded", "Superseded"),
                            ("refuted", "Refuted"),
                            ("invalidated", "Invalidated"),
                            ("forgotten", "Forgotten"),
                        ],
                        help_text="Empty where nothing differs.",
                        max_length=12,
                    ),
                ),
                ("disputed", models.BooleanField(default=False)),
                ("belief", models.ForeignKey(on_delete=models.CASCADE, related_name="view_states", to="memory.belief")),
                (
                    "end_user",
                    models.ForeignKey(on_delete=models.CASCADE, related_name="view_states", to="memory.enduser"),
                ),
                (
                    "successor",
                    models.ForeignKey(
                        blank=True, null=True, on_delete=models.SET_NULL, related_name="+", to="memory.belief"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("end_user", "belief"), name="view_state_once")],
            },
        ),
    ]
