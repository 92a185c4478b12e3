"""A fact that an analyst has reworded is still repeated by the words that it had."""

from collections import defaultdict

from language.words import wording
from memory.models import Dataset, Rewording


class FormerWordings:
    """Of one end user's own facts or, with none, the shared ones."""

    def __init__(self, dataset: Dataset, end_user: int | None) -> None:
        self._facts: dict[str, set[int]] = defaultdict(set)
        rewordings = Rewording.objects.filter(fact__dataset=dataset, fact__end_user=end_user, undone=False)
        for fact, text in rewordings.values_list("fact", "former_text"):
            self._facts[wording(text)].add(fact)

    def worded_as(self, text: str) -> set[int]:
        return self._facts.get(wording(text), set())
