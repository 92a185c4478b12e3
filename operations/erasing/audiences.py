"""Whose text an erasure may rewrite. Somebody can only have repeated the documents that they could see, and what
they can still see decides which words were the erased ones' alone. So no end user's words bear on another's."""

from collections.abc import Iterator, Sequence

from django.db.models import QuerySet

from memory.models import Claim, Dataset, Document
from memory.models.walks import where_in
from operations.erasing.cuts import Cut
from operations.erasing.redaction import Redaction

LABELS = ("source", "speaker", "external_id")


class Audiences:
    def __init__(self, dataset: Dataset, erased: Sequence[Document], cuts: Sequence[Cut] = ()) -> None:
        self._erased, self._ids = erased, {document.pk for document in erased}
        claims = Claim.objects.values("document__end_user", "text", "subject", "object", "names")
        self._cuts = {cut.document.pk: cut for cut in cuts}
        self._cut_out = {claim.pk for cut in cuts for claim in cut.claims}
        self._claims = where_in(claims, "document", self._ids) + where_in(claims, "pk", self._cut_out)
        self._documents = dataset.documents.filter(erased=False)
        self._owners = {document.end_user_id for document in (*erased, *(cut.document for cut in cuts))}
        everything = self._redaction_of(self._owners)
        self._still_shared = everything.held_by(self._kept(self._documents.filter(end_user=None)))
        self.analysts = everything.without(self._still_shared)
        self.everybody = self._redaction_of({None}).without(self._still_shared)
        self._private: dict[int, Redaction] = {}

    def of(self, end_user: int | None) -> Redaction:
        """For an end user's own text or, with None, for that of somebody who sees only what is shared."""
        if end_user is None:
            return self.everybody
        if end_user not in self._private:
            seen = self.everybody
            if end_user in self._owners:
                seen = self._redaction_of({None, end_user}).without(self._still_shared)
            held = seen.held_by(self._kept(self._documents.filter(end_user=end_user)))
            self._private[end_user] = seen.without(held) if held else seen
        return self._private[end_user]

    def of_row(self, end_user: int | None) -> Redaction:
        """For a belief, an entity or a reason. A shared one may be an analyst's, who can read what is private."""
        return self.analysts if end_user is None else self.of(end_user)

    def _redaction_of(self, owners: set[int | None]) -> Redaction:
        documents = [each for each in self._erased if each.end_user_id in owners]
        claims = [each for each in self._claims if each["document__end_user"] in owners]
        names = [getattr(each, label) for each in documents for label in LABELS]
        removed = [text for cut in self._cuts.values() if cut.document.end_user_id in owners for text in cut.removed]
        return Redaction.of(
            texts=[each.text for each in documents] + removed,
            claims=[each["text"] for each in claims],
            names=names + [name for each in claims for name in each["names"]],
            values=[each[part] for each in claims for part in ("subject", "object")],
        )

    def _kept(self, documents: QuerySet[Document]) -> Iterator[str]:
        for pk, text, *labels in documents.values_list("pk", "text", *LABELS).iterator(50):
            yield from () if pk in self._ids else (self._cuts[pk].text if pk in self._cuts else text, *labels)
        # A claim names its speaker where the text says "I". One with a topic may have taken it from an erased fact.
        claims = Claim.objects.filter(document__in=documents, document__topic="")
        for pk, document, text in claims.values_list("pk", "document", "text").iterator():
            yield from () if document in self._ids or pk in self._cut_out else (text,)
