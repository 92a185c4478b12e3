"""Tying the names in facts to the dataset's entities."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import F, Q

from language.extracting.names import acronym, is_short_form, name_key
from memory.actions.draft import Draft, add_all
from memory.models import Belief, Dataset, Entity, Mention
from memory.models.end_users import shared_or_of
from memory.models.walks import in_chunks, where_in

MAX_KEY_LENGTH = 300
MIN_INITIALS = 3


def link_entities(draft: Draft, belief: Belief, names: Sequence[str]) -> None:
    link_all(draft.dataset, [(draft, belief, names)])


def link_all(dataset: Dataset, facts: Sequence[tuple[Draft, Belief, Sequence[str]]]) -> None:
    """New entities and mentions are inserted together. A fact's first name is the one that it is about.
    The facts are all shared, or all of one end user."""
    if not facts:
        return
    register = _Register(dataset, facts[0][1].end_user_id, {_key(name) for _, _, names in facts for name in names})
    for draft, belief, names in facts:
        for position, name in enumerate(names):
            entity = register.entity_for(draft, name, is_subject=position == 0)
            named = entity if entity.merged_into_id else None
            register.mentions.append(
                Mention(belief=belief, entity=entity.current, is_subject=position == 0, named=named)
            )
    add_all(register.new)
    Mention.objects.bulk_create(register.mentions, ignore_conflicts=True)


class _Register:
    """The entities that some names could mean, with those that are still to be written.
    A private fact may mention a shared entity, but never adds to its names."""

    def __init__(self, dataset: Dataset, end_user: int | None, keys: set[str]) -> None:
        self.new: list[tuple[Draft, Entity]] = []
        self.mentions: list[Mention] = []
        self._dataset, self._end_user = dataset, end_user
        self._entities = dataset.entities.filter(shared_or_of(end_user)).order_by(F("end_user").asc(nulls_last=True))
        self._by_key: dict[str, Entity] = {}
        self._by_word: dict[str, set[str]] = defaultdict(set)
        self._searched: set[str] = set()
        self._hold(where_in(self._entities, "key", keys))
        self._search(keys - self._by_key.keys())

    def entity_for(self, draft: Draft, name: str, *, is_subject: bool) -> Entity:
        """A short and a full name are joined only when just one entity fits, and the short one was a subject:
        a place that is merely mentioned, such as Paris, is not short for a person."""
        key = _key(name)
        if entity := self._by_key.get(key):
            return self._with_alias(entity, name)
        words = key.split() or [key]
        is_initials = name.isupper() and len(key) >= MIN_INITIALS
        similar = self._similar(key)
        fuller = [
            entity
            for entity in similar
            if (is_initials and entity.initials == key)
            or (is_short_form(key, entity.key) and (is_subject or len(words) > 1 or name in entity.aliases))
        ]
        if len(fuller) == 1:
            return self._with_alias(fuller[0], name)
        shorter = [entity for entity in similar if is_short_form(entity.key, key)]
        spelling = spelling_of(name)
        if len(shorter) == 1 and not fuller and self._is_unclaimed(shorter[0], similar):
            entity, short_name = self._by_key.pop(shorter[0].key), shorter[0].name
            _change(entity, **spelling)
            self._with_alias(entity, short_name)
        else:
            entity = Entity(dataset=self._dataset, end_user_id=self._end_user, **spelling)
            self.new.append((draft, entity))
        self._hold([entity])
        return entity

    def _similar(self, key: str) -> list[Entity]:
        self._search({key})
        keys = set().union(*(self._by_word[word] for word in (key, *key.split())))
        return [self._by_key[each] for each in sorted(keys & self._by_key.keys())]

    def _search(self, keys: set[str]) -> None:
        for words in in_chunks({word for key in keys for word in (key, *key.split())} - self._searched):
            self._searched.update(words)
            alike = Q(first_word__in=words) | Q(last_word__in=words) | Q(initials__in=keys & set(words))
            self._hold(self._entities.filter(alike))

    def _hold(self, entities: Iterable[Entity]) -> None:
        for entity in entities:
            self._by_key.setdefault(entity.key, entity)
            for word in (entity.first_word, entity.last_word, entity.initials):
                self._by_word[word].add(entity.key)

    def _is_unclaimed(self, short: Entity, similar: list[Entity]) -> bool:
        """Whether a fuller name may take this entity over."""
        if short.end_user_id != self._end_user:
            return False
        if " " in short.key or any(is_short_form(short.key, other.key) for other in similar):
            return False
        is_new_subject = any(mention.is_subject and mention.entity == short for mention in self.mentions)
        return is_new_subject or (short.pk is not None and short.mentions.filter(is_subject=True).exists())

    def _with_alias(self, entity: Entity, name: str) -> Entity:
        if entity.end_user_id == self._end_user and name != entity.name and name not in entity.aliases:
            _change(entity, aliases=[*entity.aliases, name])
        return entity


def spelling_of(name: str) -> dict[str, str]:
    """The columns of an entity that follow from its name."""
    words = (key := _key(name)).split() or [key]
    return {"name": name, "key": key, "first_word": words[0], "last_word": words[-1], "initials": acronym(name)}


def _key(name: str) -> str:
    return name_key(name)[:MAX_KEY_LENGTH]


def _change(entity: Entity, **fields: object) -> None:
    for field, value in fields.items():
        setattr(entity, field, value)
    if entity.pk:
        entity.save(update_fields=list(fields))
