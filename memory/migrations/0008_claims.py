"""What 0.1.0 called passages are claims. They keep their ids, which edges and revisions name."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("memory", "0007_doubts_index")]

    operations = [
        migrations.RemoveConstraint("passage", "passage_once"),
        migrations.RemoveConstraint("passage", "passage_runs_forward"),
        migrations.RemoveConstraint("passage", "passage_never_dropped"),
        migrations.RemoveIndex("passage", "passage_that_doubts"),
        migrations.RenameModel("Passage", "Claim"),
        migrations.RenameField("edge", "passage", "claim"),
    ]
