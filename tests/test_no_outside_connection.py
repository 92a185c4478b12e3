"""strace sees the system calls themselves, so native code's attempts too. It also makes each attempt fail."""

import os
import re
import shutil
import socket
import subprocess
import sys

import pytest

from language.assembly import Assembly
from language.engine import hub
from tests.harness import REVISOR, Caller, Server

SENDING = "connect,sendto,sendmsg,sendmmsg"

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="strace is not on the PATH")


def watched(trace):
    """What to put before a command. The command stays its starter's child."""
    return [
        "strace",
        "-D",
        "-f",
        "-qq",
        "--seccomp-bpf",
        f"--trace={SENDING}",
        "--inject=connect:error=ENETUNREACH",
        "-o",
        str(trace),
    ]


def attempts(trace):
    """Loopback counts too: a proxy or a resolver there leads outside."""
    return re.findall(r"sa_family=AF_INET6?, [^}]+", trace.read_text())


def test_the_watch_sees_native_code_try_to_connect(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as target:
        port = target.getsockname()[1]
        through_libpq = f"import psycopg; psycopg.pq.PGconn.connect(b'host=127.0.0.1 port={port} connect_timeout=2')"
        subprocess.run([*watched(tmp_path / "trace"), sys.executable, "-c", through_libpq], check=True)
    assert f"htons({port})" in attempts(tmp_path / "trace")[0]


@pytest.mark.models
def test_a_warm_start_an_ingest_and_an_answer_open_no_connection(tmp_path, monkeypatch):
    for name in Assembly(hub.MINILM).models_needed():
        hub.locate(name)
    # Libraries keep quiet by themselves in CI, and must not inherit what this process has set for them.
    for name in [name for name in os.environ if re.search("TELEMETRY|OFFLINE|^CI$|^GITHUB_ACTIONS$", name)]:
        monkeypatch.delenv(name)
    from huggingface_hub.constants import HF_HOME

    user = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / ".cache"), "HF_HOME": HF_HOME}
    script = tmp_path / "watched"
    script.write_text(f'#!/bin/sh\nexec {" ".join(watched(tmp_path / "trace-$1"))} {REVISOR} "$@"\n')
    script.chmod(0o700)
    with Server(tmp_path, command=str(script), **user) as server:
        caller = Caller.over_http(server.url, server.key)
        caller.create_dataset()
        caller.remember("Fenn Bridge is 80 metres long. See https://example.org/fenn-bridge.")
        assert "80" in caller.ask("How long is Fenn Bridge?")["answer"]
        server.process.terminate()  # Telemetry is often sent on the way out.
        server.process.wait()
    assert "SIGTERM" in (tmp_path / "trace-serve").read_text()  # It was watched to its end.
    assert attempts(tmp_path / "trace-serve") == attempts(tmp_path / "trace-key") == []
    # ONNX Runtime queues its events there, and would send them later than this test runs.
    assert not list(tmp_path.rglob("DeveloperTools"))
