"""A fix restates the fact that it fixes, so it goes with that fact, though it is a document of its own."""

from collections import defaultdict
from collections.abc import Iterator

from language.words import terms
from memory.models import Belief, Claim, Dataset
from memory.models.walks import where_in
from sessions_app.models import Answer


def with_fixes(dataset: Dataset, documents: set[int]) -> set[int]:
    """These documents, and the fixes of every fact that nothing else states. A fix may have been fixed in its turn."""
    fixes = defaultdict(set)
    for fact, fix in (*_by_analysts(dataset), *_in_chats(dataset)):
        fixes[fact].add(fix)
    stating = defaultdict(set)
    claims = Claim.objects.filter(document__erased=False).values_list("fact", "document")
    for fact, document in where_in(claims, "fact", fixes):
        stating[fact].add(document)
    gone = set(documents)
    while fallen := [fact for fact in fixes if stating[fact] & gone and stating[fact] - fixes[fact] <= gone]:
        gone.update(*(fixes.pop(fact) for fact in fallen))
    return gone


def _by_analysts(dataset: Dataset) -> Iterator[tuple[int, int]]:
    """The revision ties the two even after an undo."""
    for changes in dataset.revisions.filter(cause="correct_fact").values_list("changes", flat=True).iterator(200):
        made = [(change["kind"], change["after"]) for change in changes if change["before"] is None]
        refuted = [after["target_id"] for kind, after in made if kind == "edge" and after["kind"] == "refutes"]
        for claim in (after for kind, after in made if kind == "claim"):
            yield from ((fact, claim["document_id"]) for fact in refuted)


def _in_chats(dataset: Dataset) -> Iterator[tuple[int, int]]:
    """ "No, it is 7 million" is stored in the words of the fact that an earlier answer gave."""
    turns = Answer.objects.filter(session__dataset=dataset, document__erased=False)
    for pk, session, typed, document, stored in turns.values_list(
        "pk", "session", "query", "document", "document__text"
    ):
        if borrowed := set(terms(stored.removeprefix("Correction: "))) - set(terms(typed)):
            given = Belief.objects.filter(answers__session=session, answers__lt=pk).values_list("pk", "text")
            yield from ((fact, document) for fact, text in given if borrowed <= set(terms(text)))
