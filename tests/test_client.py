import os
import socket
import subprocess
import sys
import uuid
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from revisor_client import Revisor, RevisorError, client

ROOT = Path(__file__).parents[1]
LENGTH = "How long is Fenn Bridge?"


@pytest.fixture
def memory(server):
    return Revisor(f"client-{uuid.uuid4().hex[:8]}", url=server.url, key=server.key).create()


def test_a_conflict_is_found_decided_explained_and_rated(memory, monkeypatch):
    memory.create().remember("Fenn Bridge is 80 metres long.", source="survey", observed_at=date(2025, 3, 31))
    job = memory.remember_all([{"text": "Fenn Bridge is 95 metres long.", "source": "brochure"}])
    assert memory.job(job.id) == job
    (conflict,) = memory.conflicts()
    assert job.receipt.conflicts == memory.recall(LENGTH).conflicts == [conflict]
    right, wrong = conflict.facts
    assert memory.decide(conflict.id, "keep", right.id) == memory.call("GET", "")["revision"]
    answer = memory.recall(LENGTH)
    assert (answer.status, answer.value) == ("answered", "80 metres")
    assert answer.citations[0].observed_at == datetime(2025, 3, 31, tzinfo=UTC)
    assert memory.why(wrong.id).why.steps[0].link == "refuted_by"
    assert memory.rate(answer, 5).weights[0].after == pytest.approx(0.55)
    monkeypatch.setattr(client, "PAGE", 1)
    assert [fact.state for fact in memory.facts(None)] == ["alive", "refuted"]
    assert b"95 metres" in memory.call("GET", "/audit.csv", state="refuted")


@pytest.mark.scripted
def test_one_fact_of_an_end_user_is_forgotten(memory):
    said = memory.remember("My allergy is quorlax. My town is Leith.", speaker="Ana", end_user="ana")
    assert memory.forget(said.receipt.facts[0].id, end_user="ana") == memory.call("GET", "")["revision"]
    assert [fact.text for fact in memory.facts(end_user="ana")] == ["Ana's town is Leith."]


@pytest.mark.scripted
def test_a_file_that_is_sent_again_replaces_itself(memory, tmp_path):
    file = tmp_path / 'Brücke "A".txt'
    for metres in (80, 95):
        file.write_text(f"Fenn Bridge is {metres} metres long.")
        memory.remember_file(file)
    assert [(fact.text, fact.sources) for fact in memory.facts()] == [(file.read_text(), [file.name])]


def test_two_folders_files_of_one_bare_name_stay_apart(memory, tmp_path, monkeypatch):
    for folder in ("north", "south"):
        (tmp_path / folder).mkdir()
        monkeypatch.chdir(tmp_path / folder)
        Path("notes.md").write_text("Hello?")
        receipt = memory.remember_file("notes.md").receipt
    assert (receipt.documents[0].source, receipt.documents[0].duplicate) == ("south/notes.md", False)
    receipt = memory.remember_file("notes.md", known_as=receipt.documents[0].external_id).receipt
    assert receipt.documents[0].duplicate


@pytest.mark.scripted
def test_a_job_is_cancelled(memory):
    job = memory.remember(" ".join(f"Kiln K{number} is hot." for number in range(20_000)), wait=False)
    assert memory.cancel(job).state == memory.job(job.id).state == "cancelled"


@pytest.mark.scripted
def test_a_refusal_names_its_field_and_never_the_key(server, memory):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for caller, status, field in [
            (memory, 422, "observed_at"),
            (Revisor(memory.dataset, url=server.url, key="rv_wrong"), 401, "Authorization"),
            (Revisor(memory.dataset, url=f"http://127.0.0.1:{closed.getsockname()[1]}", key=server.key), 0, "server"),
        ]:
            with pytest.raises(RevisorError) as refusal:
                caller.remember("Fine.", observed_at="yesterday")
            assert (refusal.value.status, refusal.value.field) == (status, field)
            assert server.key not in repr(refusal.value)
    with pytest.raises(ValueError, match=r"^Pass `key`"):
        Revisor("any", key=f"Keep this key.\n{server.key}")


def test_the_example_assistant_runs_on_the_standard_library_alone(server):
    lines = ["I live in Lisbon.", "I have moved to Porto.", "Where do I live?", "?", "+"]
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "REVISOR_URL": server.url, "REVISOR_KEY": server.key}
    # With -S no installed package can be imported.
    command = [sys.executable, "-S", ROOT / "examples" / "assistant.py", "Ana"]
    done = subprocess.run(command, input="\n".join(lines), env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    print(done.stdout)
    answer, evidence, *weights = done.stdout[done.stdout.rindex("\n", 0, done.stdout.index('\n  "')) + 1 :].splitlines()
    assert "Porto" in answer
    assert "Lisbon" not in answer
    assert '"I have moved to Porto." Stated in' in evidence
    assert weights[0].endswith("0.50 -> 0.55")
