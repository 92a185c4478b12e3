from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0010_passages_of_claims")]

    operations = [
        migrations.RemoveField("claim", "quote"),
        migrations.AlterField(
            "claim", "passage", models.ForeignKey("memory.passage", models.CASCADE, related_name="claims")
        ),
    ]
