"""The judge cannot know that two names are one thing. Once an analyst has merged them, it is shown only one."""

import re
from dataclasses import replace

from language.engine.protocols import Statement
from language.extracting.wordlist import any_of
from memory.models import Claim, Dataset
from memory.models.end_users import shared_or_of


class MergedNames:
    def __init__(self, dataset: Dataset, end_user: int | None) -> None:
        merged = dataset.entities.filter(shared_or_of(end_user)).exclude(merged_into=None).select_related("merged_into")
        self._names = {name: entity.current.name for entity in merged for name in (entity.name, *entity.aliases)}
        # A kept name may hold a merged one, as "Acme Holdings" holds "Acme". The longer match protects it.
        self._names |= {name: name for name in self._names.values()}
        self._pattern = re.compile(rf"(?<!\w){any_of(self._names)}(?!\w)")
        self._shown: dict[int, Statement] = {}

    def shown(self, claim: Claim) -> Statement:
        """As the screen and the judge see it."""
        if claim.pk not in self._shown:
            self._shown[claim.pk] = self.unify(claim.statement.unplaced)
        return self._shown[claim.pk]

    def unify(self, statement: Statement) -> Statement:
        if not self._names:
            return statement
        texts = {part: self._rename(getattr(statement, part)) for part in ("text", "subject", "object")}
        return replace(statement, **texts, entities=tuple(map(self._rename, statement.entities)))  # type: ignore[arg-type]

    def _rename(self, text: str) -> str:
        return self._pattern.sub(lambda match: self._names[match[0]], text)
