"""Tying the names in a fact to the dataset's entities."""

from collections.abc import Sequence

from django.db.models import Q

from memory.actions.draft import Draft
from memory.extracting.names import acronym, is_short_form, name_key
from memory.models import Belief, Entity, Mention

MAX_KEY_LENGTH = 300
MIN_INITIALS = 3


def link_entities(draft: Draft, belief: Belief, names: Sequence[str]) -> None:
    """The first name is the one that the belief is about."""
    for position, name in enumerate(names):
        entity = _entity_for(draft, name, is_subject=position == 0)
        named = entity if entity.merged_into_id else None
        mention = Mention(belief=belief, entity=entity.current, is_subject=position == 0, named=named)
        Mention.objects.bulk_create([mention], ignore_conflicts=True)


def _entity_for(draft: Draft, name: str, *, is_subject: bool) -> Entity:
    """A short and a full name are joined only when just one entity fits, and the short one was a subject:
    a place that is merely mentioned, such as Paris, is not short for a person."""
    key = name_key(name)[:MAX_KEY_LENGTH]
    entities = draft.dataset.entities
    if entity := entities.filter(key=key).first():
        return _with_alias(entity, name)
    words = key.split() or [key]
    is_initials = name.isupper() and len(key) >= MIN_INITIALS
    similar = list(entities.filter(Q(first_word__in=words) | Q(last_word__in=words) | Q(initials=key)))
    fuller = [
        entity
        for entity in similar
        if (is_initials and entity.initials == key)
        or (is_short_form(key, entity.key) and (is_subject or len(words) > 1 or name in entity.aliases))
    ]
    if len(fuller) == 1:
        return _with_alias(fuller[0], name)
    shorter = [entity for entity in similar if is_short_form(entity.key, key)]
    spelling = {"name": name, "key": key, "first_word": words[0], "last_word": words[-1], "initials": acronym(name)}
    if len(shorter) == 1 and not fuller and _is_unclaimed(shorter[0], similar):
        entity, short_name = shorter[0], shorter[0].name
        for field, value in spelling.items():
            setattr(entity, field, value)
        entity.save()
        return _with_alias(entity, short_name)
    return draft.add(Entity(dataset=draft.dataset, **spelling))


def _is_unclaimed(short: Entity, similar: list[Entity]) -> bool:
    """Whether a fuller name may take this entity over."""
    contested = any(is_short_form(short.key, other.key) for other in similar)
    return " " not in short.key and not contested and short.mentions.filter(is_subject=True).exists()


def _with_alias(entity: Entity, name: str) -> Entity:
    if name != entity.name and name not in entity.aliases:
        entity.aliases.append(name)
        entity.save(update_fields=["aliases"])
    return entity
