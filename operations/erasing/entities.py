"""The entities that erased facts mentioned."""

from django.db.models import Q

from memory.actions.draft import Draft
from memory.actions.entities import link_entities
from memory.models import ERASED, Claim, Mention
from memory.models.walks import in_chunks, where_in
from operations.erasing.audiences import Audiences


def rebuild_entities(draft: Draft, beliefs: set[int], audiences: Audiences) -> None:
    """An entity goes if only erased facts mentioned it, or if its name was learnt from them."""
    entities = draft.dataset.entities
    mentioned = newest = set(where_in(Mention.objects.values_list("entity", flat=True), "belief", beliefs))
    while newest := set(where_in(entities.values_list("pk", flat=True), "merged_into", newest)) - mentioned:
        mentioned = mentioned | newest
    relinked = set(beliefs)
    for entity in where_in(entities.all(), "pk", mentioned):
        is_erased = audiences.of_row(entity.end_user_id).has_word_of
        if is_erased(entity.name):
            relinked.update(entity.mentions.values_list("belief", flat=True))
            entity.delete()
        elif (aliases := [alias for alias in entity.aliases if not is_erased(alias)]) != entity.aliases:
            entities.filter(pk=entity.pk).update(aliases=aliases)
    for chunk in in_chunks(beliefs):
        Mention.objects.filter(belief__in=chunk).delete()
    for claim in where_in(Claim.objects.filter(document__erased=False).select_related("fact"), "fact", relinked):
        link_entities(draft, claim.fact, [name for name in claim.names if ERASED not in name])
    for chunk in in_chunks(mentioned):
        unmentioned = Q(merged_into=None, mentions=None) | Q(merged_into__isnull=False, merged_into__mentions=None)
        entities.filter(unmentioned, pk__in=chunk).delete()
