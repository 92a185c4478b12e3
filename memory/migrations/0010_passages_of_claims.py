"""Each stretch of text that claims quote becomes a passage."""

from itertools import groupby
from typing import Any

from django.db import migrations
from django.db.models import OuterRef

BATCH = 500


def make_passages(apps: Any, schema_editor: Any) -> None:
    Claim, Document, Passage = (apps.get_model("memory", name) for name in ("Claim", "Document", "Passage"))
    documents = list(Document.objects.order_by("pk").values_list("pk", "speaker", "observed_at"))
    for at in range(0, len(documents), BATCH):
        said = {pk: {"speaker": speaker, "observed_at": when} for pk, speaker, when in documents[at : at + BATCH]}
        span = ("document_id", "start", "end", "quote")
        rows = Claim.objects.filter(document__in=said).order_by(*span).values_list("pk", *span)
        groups = [(dict(zip(span, key)), [row[0] for row in run]) for key, run in groupby(rows, lambda row: row[1:])]
        passages = Passage.objects.bulk_create([Passage(**each, **said[each["document_id"]]) for each, _ in groups])
        with schema_editor.connection.cursor() as cursor:
            links = [(passage.pk, claim) for passage, (_, claims) in zip(passages, groups) for claim in claims]
            cursor.executemany("UPDATE memory_claim SET passage_id = %s WHERE id = %s", links)


def rename_changes(apps: Any, schema_editor: Any) -> None:
    revisions = apps.get_model("memory", "Revision").objects
    ids = list(revisions.values_list("pk", flat=True))
    for at in range(0, len(ids), BATCH):
        for pk, changes in list(revisions.filter(pk__in=ids[at : at + BATCH]).values_list("pk", "changes")):
            renamed = [change | {"kind": "claim"} if change["kind"] == "passage" else change for change in changes]
            if renamed != changes:
                revisions.filter(pk=pk).update(changes=renamed)


def name_senders(apps: Any, schema_editor: Any) -> None:
    """A job's actor is the name of the user who sent it."""
    Document, Job = apps.get_model("memory", "Document"), apps.get_model("memory", "Job")
    Job.objects.update(sender=apps.get_model("auth", "User").objects.filter(username=OuterRef("actor")).values("pk"))
    Document.objects.update(sender=Job.objects.filter(pk=OuterRef("job")).values("sender"))


def mark_datasets(apps: Any, schema_editor: Any) -> None:
    apps.get_model("memory", "Dataset").objects.update(upgrade_due=True)


class Migration(migrations.Migration):
    dependencies = [("memory", "0009_tables_of_the_words")]

    operations = [migrations.RunPython(step) for step in (make_passages, rename_changes, name_senders, mark_datasets)]
