"""The few stored documents that a new one may be an edition of. No model runs, and no document's text is read."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db.models import Count, Exists, OuterRef, Q

from language.editions.entries import Entry
from language.editions.succession import lasting_words
from language.editions.verdict import FEWEST_ALIGNED
from language.words import terms
from memory.models import Claim, Dataset, Document, State
from memory.models.editions import restatable
from memory.search.cache import index_of

ENTRIES_SAMPLED, WORDS_SOUGHT, FACTS_PER_WORD, CLAIMS_COUNTED = 200, 32, 25, 5_000
LEAST_SHARE = 0.25
BY_WORDS = BY_NAME = 3
# A long document holds the words of every short one, and aligning it with each would cost its length each time.
WIDEST_RATIO = 12


def kindred(dataset: Dataset, document: Document, entries: Sequence[Entry], beside: Collection[int]) -> list[Document]:
    """`beside` are checked in the same batch, and so are in no index yet."""
    standing = dataset.documents.filter(
        end_user=document.end_user_id, read=True, withdrawn=False, replaced=False, discredited=False
    ).exclude(pk__in=document.versions().values("pk"))
    ids = {*beside, *_by_words(dataset, document, entries)}
    if words := lasting_words(document.source):
        namesakes = standing.filter(*(Q(source__icontains=word) for word in words))
        begun = namesakes.filter(Exists(Claim.objects.filter(document=OuterRef("pk"), position=0, fact__isnull=False)))
        ids.update(begun.order_by("-pk").values_list("pk", flat=True)[:BY_NAME])
    sizes = restatable().filter(document__in=ids).values_list("document").annotate(Count("pk")) if ids else ()
    least, most = max(len(entries) / WIDEST_RATIO, FEWEST_ALIGNED), len(entries) * WIDEST_RATIO
    others = standing.filter(pk__in=[pk for pk, size in sizes if least <= size <= most]).defer("text", "blocks")
    return [other for other in others.order_by("-pk") if not other.is_version_of(document)]


def _by_words(dataset: Dataset, document: Document, entries: Sequence[Entry]) -> list[int]:
    """Those that hold the most of its rarest words. Figures are left out, since they are what editions change."""
    sample = entries[:: len(entries) // ENTRIES_SAMPLED + 1]
    words = {word for each in sample for word in terms(f"{each.row} {each.header} {each.text}") if word[0].isalpha()}
    sought = defaultdict(list)
    with index_of(dataset, document.end_user_id) as index:
        known = heapq.nsmallest(WORDS_SOUGHT, ((count, word) for word in words if (count := index.frequency(word))))
        weights = {word: index.rarity(word) for _, word in known}
        for word in weights:
            for fact in index.with_all([word], [State.ALIVE, State.SUPERSEDED])[-FACTS_PER_WORD:]:
                sought[fact].append(word)
    stating = Claim.objects.standing().filter(fact__in=sought, document__end_user=document.end_user_id)
    stating = stating.exclude(document__in=document.versions().values("pk")).order_by("-pk")
    held: dict[int, set[str]] = defaultdict(set)
    for other, fact in stating.values_list("document", "fact")[:CLAIMS_COUNTED]:
        held[other].update(sought[fact])
    shares = ((sum(map(weights.__getitem__, sorted(its))) / sum(weights.values()), pk) for pk, its in held.items())
    return [pk for share, pk in heapq.nlargest(BY_WORDS, shares) if share >= LEAST_SHARE]
