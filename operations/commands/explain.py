"""`explain`: why two statements do or do not clash."""

import click

from operations.commands.datasets import dataset_option, json_option, printable
from operations.commands.setup import open_store


@click.command()
@click.argument("earlier")
@click.argument("later")
@dataset_option
@json_option
def explain(earlier: str, later: str, name: str, as_json: bool) -> None:
    """Show, stage by stage, why two statements do or do not clash. Give two sentences, or two facts' ids."""
    are_ids = [each.isascii() and each.isdigit() and len(each) < 19 for each in (earlier, later)]
    if any(are_ids) and not all(are_ids):
        raise click.UsageError("Give either two sentences or two facts' ids.")
    open_store()
    from memory.access.credentials import owner
    from memory.access.roles import open_dataset
    from memory.access.visibility import Caller, visible_to
    from memory.api.common import one
    from memory.checking.explain import explain_fact, explain_texts
    from memory.models import Role

    if all(are_ids):
        visible = visible_to(Caller(open_dataset(owner(), name, Role.ANALYST), owner()))
        (found,) = explain_fact(visible, *(one(visible.beliefs, int(each)) for each in (earlier, later)))
    else:
        found = explain_texts(earlier, later)
    lines = (
        f"{stage.name:<9}{stage.says}" + ("" if stage.passed else " The pair ends here.") for stage in found.stages
    )
    click.echo(found.model_dump_json(indent=2) if as_json else printable("\n".join(lines)))
