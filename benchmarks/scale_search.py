"""How recall holds up on one large dataset, and on many small ones. FACTS is a file with one sentence on each line.

    python -m tests.services python -m benchmarks.scale_search large FACTS
    python -m benchmarks.scale_search many FACTS

Beside `tests.services` the store is that throwaway PostgreSQL, and otherwise a throwaway SQLite. Facts are inserted in
bulk, with their real vectors and a claim each, but with no entities and no checks. What is timed is the whole of an
`only_context` recall below the API."""

import argparse
import os
import random
import re
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean, median
from typing import Any

NAME = re.compile(r"(?<!^)\b[A-Z][a-z]{2,}|^(?!The\b)[A-Z][a-z]{2,}")
FACTS_PER_SMALL_DATASET = 9
NEAREST = 20


def facts_like(sentences: Sequence[str], count: int) -> list[str]:
    """The sentences, and then the same again with their names shuffled, until there are enough different ones."""
    names = sorted({name for sentence in sentences for name in NAME.findall(sentence)})
    facts, chance = dict.fromkeys(sentences), random.Random(0)
    while len(facts) < count:
        others = dict(zip(names, chance.sample(names, len(names)), strict=True))
        facts |= dict.fromkeys(NAME.sub(lambda name, others=others: others[name[0]], each) for each in sentences)
    return list(facts)[:count]


def question_on(fact: str) -> str:
    """Its first two thirds, which usually leaves the answer out."""
    words = fact.split()
    return " ".join(words[: max(2 * len(words) // 3, 2)]) + "?"


def embedded(texts: Sequence[str]) -> list[Any]:
    from memory.engine import engine

    return [vector for at in range(0, len(texts), 2000) for vector in engine().embedder.embed(texts[at : at + 2000])]


def plant(name: str, facts: Sequence[str], vectors: Sequence[Any]) -> Any:
    from django.conf import settings
    from django.db import transaction

    from memory.models import Belief, Claim, Dataset, Document, Job, Passage
    from memory.search.vectors import pack

    with transaction.atomic():
        dataset = Dataset.objects.create(name=name, embedding_model=settings.EMBEDDING_MODEL, revision=1)
        job = Job.objects.create(dataset=dataset, state=Job.State.DONE)
        for at in range(0, len(facts), 1000):
            texts = facts[at : at + 1000]
            documents = Document.objects.bulk_create(
                Document(dataset=dataset, job=job, digest=str(at + row), text=text, source=text[:40], read=True)
                for row, text in enumerate(texts)
            )
            beliefs = Belief.objects.bulk_create(
                Belief(dataset=dataset, text=text, vector=pack(vector), revision=1)
                for text, vector in zip(texts, vectors[at : at + 1000], strict=True)
            )
            passages = Passage.objects.bulk_create(Passage.spanning(each, 0, len(each.text)) for each in documents)
            place = {"position": 0, "start": 0, "said_at": job.created_at}
            Claim.objects.bulk_create(
                Claim(
                    document=document,
                    fact=fact,
                    text=fact.text,
                    passage=passage,
                    end=len(fact.text),
                    arrival=document.pk,
                    **place,
                )
                for document, passage, fact in zip(documents, passages, beliefs, strict=True)
            )
    return dataset


def analyse() -> None:
    """What PostgreSQL does by itself within a minute."""
    from django.db import connection

    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work(*arguments)
    return 1000 * (time.perf_counter() - started), result


def recalled(dataset: Any, question: str) -> list[str]:
    from memory.access.visibility import Caller, visible_to
    from memory.recalling.recall import recall
    from memory.recalling.view import View

    return [each.fact.text for each in recall(View(visible_to(Caller(dataset))), question, only_context=True).context]


def searched(dataset: Any, question: str, vector: Any, *, exact: bool = False) -> list[int]:
    from memory.search.cache import index_of

    with index_of(dataset) as index:
        if exact:
            index.shortlist = None
        return [pk for pk, _ in index.nearest(question, vector, ["alive"], NEAREST)]


def large(sentences: list[str], size: int, asked: int) -> None:
    from django.db import connection

    from memory.search import hnsw

    if connection.vendor != "postgresql":
        raise SystemExit("This one is about PostgreSQL. Put `python -m tests.services` before the command.")
    hnsw.LARGE = min(hnsw.LARGE, size)  # So that a trial on fewer facts uses pgvector too.
    facts = facts_like(sentences, size)
    vectors = embedded(facts)
    datasets = {count: plant(f"facts-{count}", facts[:count], vectors[:count]) for count in (size // 10, size)}
    analyse()
    print(f"The HNSW index took {timed(hnsw.Upkeep().run)[0] / 1000:.0f} s to build.")
    assert hnsw.shortlist(hnsw.table_of(datasets[size]), vectors[0], NEAREST), "pgvector is not installed"
    questions = [question_on(fact) for fact in random.Random(0).sample(facts[: size // 10], asked)]
    first = {count: timed(recalled, dataset, questions[0])[0] for count, dataset in datasets.items()}
    rows: dict[int, list[tuple[float, ...]]] = {count: [] for count in datasets}
    for question, vector in zip(questions, embedded(questions), strict=True):
        for count, dataset in datasets.items():
            search, found = timed(searched, dataset, question, vector)
            scan, exact = timed(lambda *each: searched(*each, exact=True), dataset, question, vector)
            share = len(set(found) & set(exact)) / len(exact)
            rows[count].append((timed(recalled, dataset, question)[0], search, scan, share))
    print(f"| Facts | Recall | Its search | Exact search | Of the exact {NEAREST}, found | A process's first recall |")
    print("|---|---|---|---|---|---|")
    for count, measured in rows.items():
        *times, shares = zip(*measured, strict=True)
        medians = " | ".join(f"{median(each):.1f} ms" for each in times)
        print(f"| {count:,} | {medians} | {mean(shares):.1%} | {first[count] / 1000:.1f} s |")
    tenth, whole = (median(row[0] for row in measured) for measured in rows.values())
    print(f"Ten times the facts take {whole / tenth:.2f} times as long.")


def many(sentences: list[str], size: int, asked: int) -> None:
    from django.conf import settings

    from memory.actions.datasets import delete_dataset
    from memory.search.cache import bytes_held, index_of

    # Room for about a quarter of them, so that most recalls must load their index again.
    settings.INDEX_BUDGET_BYTES = size * 8 * 1024
    facts = facts_like(sentences, size * FACTS_PER_SMALL_DATASET)
    vectors = embedded(facts)
    contents = [(facts[number::size], vectors[number::size]) for number in range(size)]
    questions = {at: question_on(contents[at][0][0]) for at in random.Random(0).sample(range(size), min(asked, size))}
    alone = []
    for at, question in questions.items():
        dataset = plant("alone", *contents[at])
        with index_of(dataset):
            pass
        alone.append(timed(recalled, dataset, question))
        delete_dataset(dataset)
    datasets = [plant(f"small-{at}", *each) for at, each in enumerate(contents)]
    analyse()
    most = 0
    for dataset in datasets:
        with index_of(dataset):
            most = max(most, bytes_held())
    among = [timed(recalled, datasets[at], question) for at, question in questions.items()]
    one, all_of_them = (median(milliseconds for milliseconds, _ in each) for each in (alone, among))
    same = sum(a == b for (_, a), (_, b) in zip(alone, among, strict=True))
    print(f"Alone in its store: {one:.1f} ms. One of {size:,}: {all_of_them:.1f} ms, {all_of_them / one:.2f} times.")
    print(f"The same facts in the same order for {same} of {len(among)} questions.")
    print(f"Indexes took at most {most / 2**20:.2f} MB, of a budget of {settings.INDEX_BUDGET_BYTES / 2**20:.2f} MB.")


def main() -> None:
    cases = {"large": (large, 100_000), "many": (many, 2000)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("case", choices=cases)
    parser.add_argument("facts", type=Path)
    parser.add_argument("--size", type=int, help="Facts in the large dataset (100,000), or small datasets (2,000).")
    parser.add_argument("--questions", type=int, default=200)
    given = parser.parse_args()
    case, size = cases[given.case]
    with tempfile.TemporaryDirectory() as home:
        store = os.environ.get("REVISOR_TEST_POSTGRES", "")
        os.environ.update(REVISOR_HOME=home, DJANGO_SETTINGS_MODULE="config.settings", DATABASE_URL=store, REDIS_URL="")
        from operations.commands.setup import open_store

        open_store()
        case(given.facts.read_text().splitlines(), given.size or size, given.questions)


if __name__ == "__main__":
    main()
