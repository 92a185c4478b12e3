"""Forgetting a fact: erasing the claims of it that the caller may, and no more of their documents."""

from collections import defaultdict
from collections.abc import Collection
from functools import partial

from memory.access.forgettable import Forgetter
from memory.actions.draft import Revised
from memory.actions.excerpts import excerpting
from memory.actions.readings import other_readings
from memory.errors import ForbiddenError, NotFoundError, RefusalError, StateError
from memory.models import ERASED, Claim, Kind
from operations.erasing.conversations import erase_from_conversations
from operations.erasing.cuts import cut_of, cut_of_copy
from operations.erasing.documents import erase_documents
from operations.erasing.plan import Chosen


def forget(forgetter: Forgetter, facts: Collection[int], *, reason: str = "", preview: bool = False) -> Revised:
    dataset, user = forgetter.visible.dataset, forgetter.visible.user
    actor = user.username if user else ""
    choose = partial(_chosen, forgetter, facts)
    return erase_documents(dataset, choose, actor, erase_from_conversations, reason=reason, preview=preview)


def _chosen(forgetter: Forgetter, facts: Collection[int]) -> Chosen:
    for pk in facts:
        _require_forgettable(forgetter, pk)
    dataset = forgetter.visible.dataset
    stating, copied = defaultdict[int, list[Claim]](list), defaultdict[int, list[Claim]](list)
    for claim in forgetter.claims.filter(fact__in=facts).order_by("position"):
        stating[claim.document_id].append(claim)
    for original, excerpt in excerpting(dataset):
        copied[original] += stating.get(excerpt, [])
    documents = dataset.documents.filter(erased=False)
    cuts = [cut_of(documents.get(pk=pk), claims) for pk, claims in stating.items()]
    copies = documents.filter(pk__in=[pk for pk, claims in copied.items() if claims and pk not in stating])
    cuts += [cut_of_copy(document, copied[document.pk]) for document in copies]
    whole = {cut.document.pk for cut in cuts if cut.leaves_nothing}
    whole |= other_readings(cut.document.pk for cut in cuts)  # Their claims may hold its words among others.
    return Chosen(whole, [cut for cut in cuts if cut.document.pk not in whole])


def _require_forgettable(forgetter: Forgetter, pk: int) -> None:
    if forgetter.claims.filter(fact=pk).exists():
        return
    if (belief := forgetter.visible.beliefs.filter(pk=pk).defer("vector").first()) is None:
        raise NotFoundError("fact_id", f"There is no fact {pk} here. For a private one, name its `end_user`.")
    if belief.kind != Kind.FACT:
        raise RefusalError("fact_id", f"Belief {pk} is a {belief.kind}. Only a fact can be forgotten.")
    if belief.text == ERASED:
        raise StateError("fact_id", f"Fact {pk} has already been erased.")
    raise ForbiddenError("fact_id", "You can forget only what you sent yourself. An admin can erase anything.")
