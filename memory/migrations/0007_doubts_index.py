from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0006_long_jobs")]

    operations = [
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(condition=models.Q(("doubts", True)), fields=["said_at"], name="passage_that_doubts"),
        ),
    ]
