import re
from pathlib import Path

import pytest

from language.assembly import Assembly
from language.engine import hub
from language.engine.hub import locate

OTHER_COMMIT = "f" * 40


@pytest.fixture
def cached(tmp_path, monkeypatch):
    """Puts a snapshot in an empty cache, as the latest of its model. Downloads do the same, and are listed."""

    def put(name, commit):
        model = tmp_path / f"models--{name.replace('/', '--')}"
        for file in ("refs/main", f"snapshots/{commit}/model.safetensors", f"snapshots/{commit}/tokenizer_config.json"):
            (model / file).parent.mkdir(parents=True, exist_ok=True)
            (model / file).write_text(commit)
        return model / "snapshots" / commit

    def download(name, revision=None, **_):
        put.asked.add(revision)
        return put(name, revision or OTHER_COMMIT)

    put.asked = set()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    return put


@pytest.mark.parametrize("name", Assembly(hub.MINILM).models_needed())
def test_a_base_model_is_used_at_its_pinned_commit_whatever_else_is_on_disk(cached, name):
    cached(name, OTHER_COMMIT)
    assert hub.on_disk(name) is None
    commit = Path(locate(name)).name
    assert re.fullmatch("[0-9a-f]{40}", commit)
    assert cached.asked == {commit} != {OTHER_COMMIT}
    cached(name, OTHER_COMMIT)
    assert Path(hub.on_disk(name)).name == commit


def test_a_users_own_embedding_model_is_not_pinned(cached):
    assert locate("ana/own-model") == hub.on_disk("ana/own-model")
    assert cached.asked == {None}
