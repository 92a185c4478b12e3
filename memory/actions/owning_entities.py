"""Keeping entities as private as the facts that name them, when those change hands."""

from memory.actions.draft import Draft
from memory.actions.entities import link_entities, spelling_of
from memory.models import Claim, Entity, Mention
from memory.models.walks import where_in


def follow_facts(draft: Draft, facts: set[int]) -> None:
    """An entity keeps its id where it can. Names that only another's words gave it are taken off."""
    named = set(where_in(Mention.objects.values_list("entity", flat=True), "belief", facts))
    unlinked = set(facts)
    for entity in where_in(Entity.objects.order_by("pk"), "pk", named):
        owners = set(entity.mentions.values_list("belief__end_user", flat=True))
        if entity.end_user_id not in owners and not (len(owners) == 1 and _move(draft, entity, *owners)):
            unlinked.update(entity.mentions.values_list("belief", flat=True))
            for each in entity.family():
                each.delete()
        elif len(owners) > 1 and entity.end_user_id is None:
            _keep_shared_names(entity)
        elif len(owners) > 1:
            entity.mentions.exclude(belief__end_user=entity.end_user_id).delete()
    for claim in where_in(Claim.objects.select_related("fact").order_by("pk"), "fact", unlinked):
        link_entities(draft, claim.fact, claim.names)


def _move(draft: Draft, entity: Entity, owner: int | None) -> bool:
    """False where the new owner already has one of that name."""
    family = entity.family()
    if draft.dataset.entities.filter(end_user=owner, key__in=[each.key for each in family]).exists():
        return False
    Entity.objects.filter(pk__in=[each.pk for each in family]).update(end_user=owner)
    return True


def _keep_shared_names(entity: Entity) -> None:
    shared = Claim.objects.filter(fact__mentions__entity=entity, fact__end_user=None).values_list("names", flat=True)
    said = {name for names in shared for name in names}
    if not (kept := [name for name in (entity.name, *entity.aliases) if name in said]):
        return
    spelling = spelling_of(kept[0])
    others = Entity.objects.filter(dataset=entity.dataset_id, end_user=None).exclude(pk=entity.pk)
    if kept[0] == entity.name or others.filter(key=spelling["key"]).exists():
        spelling = {"name": kept[0]}
    Entity.objects.filter(pk=entity.pk).update(**spelling, aliases=kept[1:])
