"""`key` and `user`."""

import click
from django.conf import settings

from operations.commands.setup import open_store

ROLE = click.Choice(["reader", "member", "analyst", "admin"])


@click.group()
def key() -> None:
    """Create, list and revoke API keys."""


@key.command()
@click.argument("name")
@click.option("--dataset", help="Narrow the key to this dataset.")
@click.option("--role", type=ROLE, help="Its role there.  [default: member]")
def create(name: str, dataset: str | None, role: str | None) -> None:
    """Print a new key. Unless narrowed, it may create datasets and is admin of those."""
    if role and not dataset:
        raise click.UsageError("--role needs --dataset.")
    if not 0 < len(name.strip()) <= 100:
        raise click.BadParameter("it must have 1 to 100 characters.", param_hint="NAME")
    open_store()
    from memory.access.credentials import create_key, owner
    from memory.access.roles import open_dataset
    from memory.models import Role

    secret = create_key(name.strip(), open_dataset(owner(), dataset, Role.ADMIN) if dataset else None, role or "member")
    click.echo("Keep this key. It is stored only as a digest, and cannot be shown again.", err=True)
    click.echo(secret)


@key.command("list")
def list_keys() -> None:
    """Show each key's prefix and name."""
    open_store()
    from memory.models import ApiKey

    for each in ApiKey.objects.order_by("pk"):
        click.echo(f"{each.prefix}  {each.name}{'  (revoked)' if each.revoked_at else ''}")


@key.command()
@click.argument("prefix")
def revoke(prefix: str) -> None:
    """End the key that `revisor key list` shows with this prefix."""
    open_store()
    from memory.access.credentials import revoke_key

    revoke_key(prefix)


@click.command()
@click.argument("name")
@click.option("--dataset", help="Make them a member of this dataset.")
@click.option("--role", type=ROLE, help="Their role there.  [default: the one they have, or member]")
@click.option("--url", help="Where they reach the server. [default: REVISOR_URL, or http://127.0.0.1:8000]")
def user(name: str, dataset: str | None, role: str | None, url: str | None) -> None:
    """Add a person if they are new, and print a one-time sign-in link for them."""
    open_store()
    from django.contrib.auth.models import User
    from django.core.exceptions import ValidationError

    from memory.access.credentials import create_sign_in_link, is_name_taken, owner
    from memory.access.roles import grant, open_dataset, role_in
    from memory.models import Role

    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError as error:
        raise click.BadParameter(error.messages[0], param_hint="NAME") from error
    admin = owner()
    joined = open_dataset(admin, dataset, Role.ADMIN) if dataset else None
    person = User.objects.filter(username=name).first()
    if person is None:
        if is_name_taken(name):
            raise click.BadParameter("it is reserved, or differs from somebody's only in case.", param_hint="NAME")
        person = User.objects.create_user(name)
    if joined and (role or not role_in(joined, person)):
        grant(joined, person, role or Role.MEMBER)
    url = url or settings.PUBLIC_URL or "http://127.0.0.1:8000"
    click.echo(url.rstrip("/") + create_sign_in_link(person))
