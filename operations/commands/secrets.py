"""`mask-secrets`. It acts as the owner, on the store itself, and prints no text that is stored."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from operations.commands.setup import open_store

if TYPE_CHECKING:
    from operations.masking.plan import Plan

IDS_SHOWN = 10


@click.command("mask-secrets")
@click.option("--dataset", "-d", "name", help="[default: every dataset]")
@click.option("--preview", is_flag=True, help="Say where they are, and change nothing.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def mask_secrets(name: str | None, preview: bool, yes: bool) -> None:
    """Find the API tokens, private keys and passwords in URLs that are already stored, and mask them for good."""
    open_store()
    from memory.access.credentials import owner
    from memory.access.roles import open_dataset
    from memory.models import Dataset, Role
    from operations.mask_stored import find_stored, mask_stored

    holding = []
    for dataset in [open_dataset(owner(), name, Role.ADMIN)] if name else list(Dataset.objects.all()):
        if (plan := find_stored(dataset)).changes:
            holding.append(dataset)
            click.echo("\n".join([f"{dataset.name}:", *_lines(plan)]))
    if not holding:
        click.echo("No secret was found.")
    elif preview:
        click.echo("Nothing was changed. Without --preview, they are masked.")
    elif yes or click.confirm("Mask them? It cannot be undone.", abort=True):
        for dataset in holding:
            if number := mask_stored(dataset, owner().username)[1]:
                click.echo(f"{dataset.name}: masked, in revision {number}.")
        click.echo("Earlier backups and exports still hold them, and they may have been read. Replace each secret.")


def _lines(plan: "Plan") -> Iterator[str]:
    if plan.secrets:
        yield f"  Different secrets: {plan.secrets:,}"
    for kind, rows in plan.changes.items():
        if kind in ("passage", "claim"):  # They follow from their documents.
            continue
        more = f" and {len(rows) - IDS_SHOWN:,} more" if len(rows) > IDS_SHOWN else ""
        yield f"  In {kind} {', '.join(map(str, list(rows)[:IDS_SHOWN]))}{more}"
    if originals := sum("original" in fields for fields in plan.changes.get("file", {}).values()):
        yield f"  Files whose original will be deleted: {originals:,}"
