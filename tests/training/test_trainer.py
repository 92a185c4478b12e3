import argparse

import pytest
import torch
from safetensors.torch import load_file

from language.engine import hub
from language.engine.adapters import AdaptedModel
from training import trainer
from training.encoder import Head, parts_of
from training.examples import Example
from training.trainer import Recipe, Trainer

pytestmark = pytest.mark.models

CLASSES = ("even", "odd")
EXAMPLES = [Example(f"Berth {n} is free.", "Is it even?", CLASSES[n % 2], f"berth {n}", "berths") for n in range(24)]


def options(folder, passes):
    return argparse.Namespace(out=folder / "out.safetensors", cache=folder, passes=passes, resume=None, seed=0)


def test_an_interrupted_run_goes_on_to_the_very_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "BATCH_TOKENS", 40)
    recipe, whole, cut = Recipe(hub.RERANKER, 1, 2, CLASSES), tmp_path / "whole", tmp_path / "cut"
    Trainer(recipe, Head, options(whole, 4)).train(EXAMPLES)

    interrupted = Trainer(recipe, Head, options(cut, 4))
    interrupted._save = lambda _: signal_stop()
    with pytest.raises(KeyboardInterrupt):
        interrupted.train(EXAMPLES)
    assert list(cut.glob("*.run"))
    Trainer(recipe, Head, options(cut, 4)).train(EXAMPLES)

    expected, found = (load_file(each / "out.safetensors") for each in (whole, cut))
    assert all(torch.equal(expected[name], found[name]) for name in expected)


def signal_stop():
    raise KeyboardInterrupt


@torch.no_grad()
def test_the_server_gives_an_adapter_on_the_large_model_the_states_that_training_gave_it(tmp_path):
    large = Trainer(Recipe.large(CLASSES), Head, options(tmp_path, 1))
    rows = large.encoder.tokenize([(EXAMPLES[0].first, EXAMPLES[0].second)])

    def trained():
        return large.encoder.run(large.encoder.embed(rows), parts_of(rows), range(large.top.stop))[0]

    plain = trained()
    for adapter in large.adapters.values():
        torch.nn.init.normal_(adapter.up, std=0.08)
    large._save(tmp_path / "adapter.safetensors")
    model = AdaptedModel(tmp_path / "adapter.safetensors")
    served = torch.tensor(model._encoder.states(rows, model._adapter)[0])
    assert (served - trained()).norm() < (served - plain).norm() / 2
