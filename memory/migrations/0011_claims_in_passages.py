from django.db import migrations, models

from memory.models.indexes import LongTextIndex


class Migration(migrations.Migration):
    dependencies = [("memory", "0010_passages_of_claims")]

    operations = [
        migrations.RemoveField("claim", "quote"),
        migrations.AlterField(
            "claim", "passage", models.ForeignKey("memory.passage", models.CASCADE, related_name="claims")
        ),
        migrations.RemoveIndex("document", "memory_docu_dataset_c3a2bf_idx"),
        migrations.AddIndex(
            "document", LongTextIndex(fields=["dataset", "external_id"], name="document_by_external_id")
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
    ]
