"""Distil spaCy's small English model, which pip cannot install, into the extractor's tagger.

    micromamba create -y -p SPACY -c conda-forge spacy spacy-model-en_core_web_sm
    SPACY/bin/python -m training.tagger label DATA_FOLDER labelled.jsonl
    python -m training.tagger train labelled.jsonl

DATA_FOLDER holds passages.jsonl, pages from RAMDocs (Wang, Prasad, Stengel-Eskin and Bansal, 2025).
"""

import argparse
import json
import random
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from language.engine import hub
from language.extracting.sentences import sentence_spans
from language.extracting.words import word_spans

OWN_DATA = Path(__file__).parent / "data"
KINDS = {
    **{"PERSON": "person", "ORG": "org", "GPE": "place", "LOC": "place", "FAC": "place"},
    **dict.fromkeys(("PRODUCT", "EVENT", "WORK_OF_ART", "LAW"), "thing"),
    **dict.fromkeys(("NORP", "LANGUAGE"), "people"),
    **dict.fromkeys(("DATE", "TIME"), "time"),
}
TASKS = ("tag", "kind", "head", "dep")
WORDS_PER_BATCH = 400
LOWER_CASE_SHARE = 0.08  # Chat is often typed without capitals.

Example = dict[str, Any]


def strings_in(record: Any) -> Iterator[str]:
    if isinstance(record, str):
        yield record
    elif isinstance(record, dict | list):
        for part in record.values() if isinstance(record, dict) else record:
            yield from strings_in(part)


def sentences_in(files: list[Path]) -> list[str]:
    """Whole sentences, without a topic prefix, and only one of each group of near copies."""
    found: dict[str, str] = {}
    for line in (line for file in files for line in file.read_text().split("\n") if line.strip()):
        for text in strings_in(json.loads(line)):
            for start, end in sentence_spans(text):
                sentence = re.sub(r"^[^:]{1,40}: (?=[A-Z])", "", " ".join(text[start:end].split()))
                if sentence[0].isupper() and sentence[-1] in '.?!"' and 3 <= len(word_spans(sentence)) <= 60:
                    found.setdefault(sentence[:50], sentence)
    return list(found.values())


def example_from(doc: Any) -> Example | None:
    """The teacher's parse, moved onto the extractor's own words."""
    spans = word_spans(doc.text)
    groups = [doc.char_span(start, end, alignment_mode="expand") for start, end in spans]
    if not all(groups) or len(list(doc.sents)) > 1:
        return None
    owner = {token.i: index for index, group in enumerate(groups) for token in group}
    roots = [group.root for group in groups]
    return {
        "words": [doc.text[start:end] for start, end in spans],
        "tag": [root.tag_ for root in roots],
        "kind": [KINDS.get(root.ent_type_, "") for root in roots],
        "head": [owner.get(root.head.i, index) for index, root in enumerate(roots)],
        "dep": [root.dep_ for root in roots],
    }


def label(folder: Path, target: Path) -> None:
    import spacy

    teacher = spacy.load("en_core_web_sm", exclude=["lemmatizer"])
    sources = {"web": [folder / "passages.jsonl"], "own": sorted(OWN_DATA.rglob("*.jsonl"))}
    with target.open("w") as out:
        for source, files in sources.items():
            for example in filter(None, map(example_from, teacher.pipe(sentences_in(files), batch_size=128))):
                print(json.dumps({**example, "source": source}), file=out)


def batches_of(examples: list[Example]) -> list[list[Example]]:
    by_length = defaultdict(list)
    for example in examples:
        by_length[len(example["words"])].append(example)
    return [
        group[start : start + WORDS_PER_BATCH // length]
        for length, group in by_length.items()
        for start in range(0, len(group), WORDS_PER_BATCH // length)
    ]


def encode(examples: list[Example], labels: dict[str, list[str]]) -> None:
    """Add the tensors, which every epoch reuses."""
    import torch

    from language.extracting.network import WordEncoder, spelling

    encoder = WordEncoder()
    numbers = {task: {name: number for number, name in enumerate(names)} for task, names in labels.items()}
    for batch in batches_of(examples):
        for example, states in zip(batch, encoder([example["words"] for example in batch]), strict=True):
            example["states"] = torch.from_numpy(states)
            example["cased"] = torch.from_numpy(spelling(example["words"]))
            example["uncased"] = torch.from_numpy(spelling([word.lower() for word in example["words"]]))
            example["gold"] = torch.tensor(
                [
                    [numbers[task][name] for name in example[task]] if task in numbers else example[task]
                    for task in TASKS
                ]
            )


def scores_for(network: Any, batch: list[Example], lower_case_share: float = 0) -> list[tuple[Any, Any]]:
    """For each task, the scores and the teacher's choices."""
    import torch

    spelled = [example["uncased" if random.random() < lower_case_share else "cased"] for example in batch]
    gold = torch.stack([example["gold"] for example in batch], 1)
    context, *scores = network(torch.stack([example["states"] for example in batch]), torch.stack(spelled))
    scores.append(network.label(context, gold[TASKS.index("head")]))
    return [(score.flatten(0, 1), wanted.flatten()) for score, wanted in zip(scores, gold, strict=True)]


def agreement(network: Any, examples: list[Example]) -> dict[str, float]:
    agreed: Counter[str] = Counter()
    for batch in batches_of(examples):
        for task, (scores, wanted) in zip(TASKS, scores_for(network, batch), strict=True):
            agreed[task] += int((scores.argmax(-1) == wanted).sum())
    words = sum(len(example["words"]) for example in examples)
    return {"words": words, **{task: round(count / words, 3) for task, count in agreed.items()}}


def train(labelled: Path, epochs: int, target: Path) -> None:
    import torch
    from safetensors.torch import save_file

    from training.tagger_network import Network

    random.seed(0)
    torch.manual_seed(0)
    examples = [json.loads(line) for line in labelled.read_text().splitlines()]
    labels = {task: sorted({name for e in examples for name in e[task]}) for task in TASKS if task != "head"}
    encode(examples, labels)
    held_out: list[Example] = []
    taught: list[Example] = []
    for example in examples:
        # Variants of a sentence begin alike, so this keeps them on one side.
        (taught if zlib.crc32(" ".join(example["words"][:3]).encode()) % 25 else held_out).append(example)
    network = Network(labels)
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.95), weight_decay=0.05, fused=True)
    steps = epochs * len(batches_of(taught))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, steps, pct_start=0.05, anneal_strategy="linear")
    for epoch in range(epochs):
        network.train()
        batches = batches_of(random.sample(taught, len(taught)))
        for batch in random.sample(batches, len(batches)):
            pairs = scores_for(network, batch, LOWER_CASE_SHARE)
            loss = torch.stack([torch.nn.functional.cross_entropy(*pair, reduction="sum") for pair in pairs]).sum()
            optimiser.zero_grad()
            (loss / WORDS_PER_BATCH).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
            optimiser.step()
            schedule.step()
        network.eval()
        for source in ("web", "own"):
            print(epoch + 1, source, agreement(network, [e for e in held_out if e["source"] == source]), flush=True)
        weights = {name: tensor.half() for name, tensor in network.state_dict().items()}
        save_file(weights, target, metadata={"labels": json.dumps(labels)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    labelling, training = commands.add_parser("label"), commands.add_parser("train")
    labelling.add_argument("folder", type=Path)
    labelling.add_argument("labelled", type=Path)
    training.add_argument("labelled", type=Path)
    training.add_argument("--epochs", type=int, default=10)
    training.add_argument("--out", type=Path, default=hub.WEIGHTS / "tagger.safetensors")
    arguments = parser.parse_args()
    if arguments.command == "label":
        label(arguments.folder, arguments.labelled)
    else:
        train(arguments.labelled, arguments.epochs, arguments.out)


if __name__ == "__main__":
    main()
