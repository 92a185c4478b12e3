"""A document of a cancelled job that is restored is read and checked from where that job stopped."""

from django.db.models import Q

from memory.actions.draft import Draft
from memory.models import Claim, Document, Job
from memory.waking.runners import wake_runners


def resume_restored(draft: Draft) -> None:
    restored = [each.id for each in draft.changes if each.kind == "document" and (each.before or {}).get("withdrawn")]
    if not restored:
        return
    stopped = Claim.objects.filter(document__in=restored, awaits__state=Job.State.CANCELLED)
    unfinished = Q(read=False, job__state=Job.State.CANCELLED) | Q(pk__in=stopped.values("document"))
    if ids := sorted(Document.objects.filter(unfinished, pk__in=restored).values_list("pk", flat=True)):
        sent = [{"id": pk, "duplicate": False} for pk in ids]
        job = Job.objects.create(dataset=draft.dataset, actor=draft.actor, sent=sent, is_long=True)
        Document.objects.filter(pk__in=ids).update(job=job)
        stopped.update(awaits=job)
        wake_runners()
