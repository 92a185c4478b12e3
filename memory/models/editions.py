from django.db import models

from language.blocks import Kind
from language.editions.entries import Entry
from language.extracting.passages import plain
from memory.models.beliefs import ERASED
from memory.models.claims import Claim
from memory.models.constraints import from_0_to_1
from memory.models.documents import Document, Passage

FATES = ("withdrawn", "replaced", "discredited")
KINDS = {Passage.Kind.ITEM.value: Kind.ITEM, Passage.Kind.CELL.value: Kind.CELL}


class Edition(models.Model):
    """`later` restates `earlier`. It is found once, when the second of them to arrive is first checked.
    It changes no state, so it is in no revision: the edges that it leads to are."""

    earlier = models.ForeignKey(Document, models.CASCADE, related_name="+")
    later = models.ForeignKey(Document, models.CASCADE, related_name="+")
    chance = models.FloatField(help_text="The judge's, from their names and openings.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["earlier", "later"], name="edition_once"), from_0_to_1("chance")]

    def __str__(self) -> str:
        return f"Document {self.later_id} is an edition of {self.earlier_id}"


def standing_editions() -> models.QuerySet[Edition]:
    """Both documents stand, and one view holds both."""
    stands = {f"{end}__{fate}": False for end in ("earlier", "later") for fate in FATES}
    shared = models.Q(earlier__end_user=None, later__end_user=None)
    return Edition.objects.filter(shared | models.Q(earlier__end_user=models.F("later__end_user")), **stands)


def restatable() -> models.QuerySet[Claim]:
    """What is said in a chat, or quoted, is part of no edition."""
    return Claim.objects.filter(is_quoted=False).exclude(passage__kind=Passage.Kind.MESSAGE).exclude(text=ERASED)


def entries_of(document: int) -> tuple[list[int], list[Entry]]:
    """The ids of its claims, and those claims as they are aligned."""
    fields = [f"passage__{name}" for name in ("quote", "is_markdown", "kind", "headings", "header", "row")]
    rows = restatable().filter(document=document).order_by("position").values_list("pk", "text", *fields)
    ids, entries = [], []
    for pk, text, quote, is_markdown, kind, headings, header, row in rows:
        said = plain(quote, is_markdown) if row else text
        ids.append(pk)
        entries.append(Entry(said, KINDS.get(kind, Kind.PARAGRAPH), tuple(headings), header, row))
    return ids, entries
