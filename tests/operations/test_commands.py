import pytest
from click.testing import CliRunner
from django.contrib.auth.models import User

from config import cli
from memory.errors import StateError
from memory.models import Membership
from operations.commands import access
from operations.home import data_directory, in_use, secret_key


def user(*arguments):
    return CliRunner().invoke(access.user, arguments)


@pytest.mark.scripted
def test_a_new_link_changes_a_role_only_if_one_is_given(owner):
    for options, role in (
        ([], "member"),
        (["--role", "admin"], "admin"),
        ([], "admin"),
        (["--role", "reader"], "reader"),
    ):
        assert user("ana", "--dataset", owner.dataset, *options).exit_code == 0
        assert Membership.objects.get(user__username="ana").role == role


def test_a_new_name_must_not_pass_for_another(transactional_db):
    assert [user(name).exit_code for name in ("ana", "ana", "owner", "Ana", "assistant")] == [0, 0, 0, 2, 2]
    assert {each.username for each in User.objects.all()} == {"ana", "owner"}


def test_a_restore_cannot_start_during_one_of_djangos_commands(tmp_path, monkeypatch):
    def restore_is_refused():
        with pytest.raises(StateError), in_use(data_directory(), alone=True):
            pass

    monkeypatch.setattr("os.environ", {"REVISOR_HOME": str(tmp_path)})
    monkeypatch.setattr("sys.argv", ["revisor", "migrate"])
    monkeypatch.setattr(cli, "_is_django_command", lambda name: True)
    monkeypatch.setattr(cli, "execute_from_command_line", restore_is_refused)
    cli.main()


def test_an_empty_secret_key_is_replaced(tmp_path):
    (tmp_path / "secret-key").touch()
    assert secret_key(tmp_path) == secret_key(tmp_path) != ""
