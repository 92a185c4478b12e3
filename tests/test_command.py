import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx
import pytest

from tests.harness import REVISOR, Caller, Server, sign_in

ROOT = Path(__file__).parent.parent


def revisor(home, *arguments, **environment):
    environment = {**os.environ, "REVISOR_HOME": str(home), **environment}
    return subprocess.run([REVISOR, *arguments], env=environment, cwd=home, capture_output=True, text=True)


def test_help_does_not_import_torch(tmp_path):
    done = revisor(tmp_path, "--help", PYTHONPROFILEIMPORTTIME="1")
    assert "remember" in done.stdout
    assert "click" in done.stderr
    assert "torch" not in done.stderr


@pytest.mark.models
def test_a_folder_is_remembered_and_asked_about_with_no_server(tmp_path):
    folder = tmp_path / "papers"
    folder.mkdir()
    (folder / "survey.md").write_text("# Fenn Bridge\n\nThe bridge is 80 metres long.")
    (folder / "guide.html").write_text("<p>Fenn Bridge is 95 metres long.</p>")
    (folder / "photo.png").write_bytes(b"\x89PNG")
    receipt = json.loads(revisor(tmp_path, "remember", "papers", "--json").stdout)["receipt"]
    assert (receipt["fact_count"], len(receipt["conflicts"]), len(receipt["unread"])) == (2, 1, 1)
    reply = json.loads(revisor(tmp_path, "ask", "How long is Fenn Bridge?", "--json").stdout)
    assert reply["status"] == "conflict"
    assert {citation["source"] for citation in reply["citations"]} == {"survey.md", "guide.html"}


@pytest.mark.parametrize(
    ("arguments", "environment", "cause"),
    [
        (["ask", "Who?", "--dataset", "absent"], {}, "no dataset named 'absent'"),
        (["remember", "--text", "Fine.", "--observed-at", "soon"], {}, "'soon' is not a date"),
        (["worker"], {}, "REDIS_URL is not set"),
        (["serve", "--port", "0"], {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": "empty"}, "could not be downloaded"),
    ],
)
def test_a_command_that_cannot_work_names_the_cause(tmp_path, arguments, environment, cause):
    done = revisor(tmp_path, *arguments, **environment)
    assert done.returncode == 1
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.models
def test_an_installed_wheel_runs_the_main_job_from_another_directory(tmp_path):
    """The new environment borrows this one's libraries, but not its link to the checkout."""
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    install = ["--python", tmp_path / "env/bin/python", "install", "-q", "--no-deps", "--no-index"]
    subprocess.run([sys.executable, "-m", "pip", *install, *tmp_path.glob("*.whl")], check=True)
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    home = tmp_path / "elsewhere"
    home.mkdir()

    with Server(home, "--demo", command=shutil.which("revisor", path=tmp_path / "env/bin")) as server:
        with httpx.Client(base_url=server.url, follow_redirects=True, trust_env=False) as browser:
            assert browser.get("/readyz").status_code == 200
            assert "demo-two-reports" in sign_in(browser, server.link).text
            assert browser.get("/datasets/demo-two-reports/graph").status_code == 200
            for asset in (ROOT / "static").rglob("*.js"):
                assert browser.get(f"/{asset.relative_to(ROOT)}").status_code == 200
        caller = Caller.over_http(server.url, server.run("key", "create", "demo", "--dataset", "demo-two-reports"))
        caller.dataset = "demo-two-reports"
        assert len(caller.conflicts()) == 2
        assert caller.ask("What is the budget of Project Heron?")["status"] == "conflict"
