"""How the cost of refuting one fact grows with what rests on it. Run `python -m benchmarks.cascade`.

It times the whole action on a throwaway SQLite store: loading, the cascade, the writes and the revision."""

import os
import tempfile
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from memory.models import Belief

REPEATS = 5
# (shape, dependants, unrelated conclusions in the same dataset)
CASES = [("fan", 1_000, 0), ("fan", 10_000, 0), ("chain", 1_000, 0), ("chain", 10_000, 0), ("fan", 1_000, 50_000)]


def plant(dataset: Any, shape: str, size: int) -> "Belief":
    """A fact with `size` conclusions on it: each on the fact itself (fan), or on the one before (chain)."""
    from memory.models import Belief, Claim, Document, Edge, Job, Kind, Passage

    fact = Belief.objects.create(dataset=dataset, text="The fact.")
    job = Job.objects.create(dataset=dataset, state=Job.State.DONE)
    document = Document.objects.create(dataset=dataset, job=job, digest=str(fact.pk), read=True)
    place = {"position": 0, "start": 0, "end": 0, "said_at": document.recorded_at, "arrival": document.pk}
    passage = Passage.objects.create(document=document, start=0, end=0)
    Claim.objects.create(document=document, passage=passage, fact=fact, **place)
    vector = bytes(384 * 4)
    conclusions = Belief.objects.bulk_create(
        Belief(dataset=dataset, kind=Kind.CONCLUSION, text=f"Conclusion {n}.", vector=vector) for n in range(size)
    )
    premises = [fact] * size if shape == "fan" else [fact, *conclusions]
    Edge.objects.bulk_create(
        Edge(dataset=dataset, kind=Edge.Kind.DEPENDS_ON, source=conclusion, target=premise)
        for conclusion, premise in zip(conclusions, premises, strict=False)
    )
    return fact


def measure(action: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, int, Any]:
    """CPU seconds, which other work on the machine disturbs less than the clock, and queries."""
    from django.db import connection

    queries = []

    def count(execute: Callable[..., Any], *query: Any) -> Any:
        queries.append(1)
        return execute(*query)

    with connection.execute_wrapper(count):
        started = time.process_time()
        result = action(*arguments, **options)
        return time.process_time() - started, len(queries), result


def main() -> None:
    import django
    from django.core.management import call_command

    django.setup()
    call_command("migrate", verbosity=0)
    from memory.actions.decide import refute
    from memory.actions.undo import undo
    from memory.models import Dataset

    print("| Shape | Dependants | Unrelated | Refute | Undo | Queries |\n|---|---|---|---|---|---|")
    for number, (shape, size, unrelated) in enumerate(CASES):
        dataset = Dataset.objects.create(name=f"case-{number}")
        plant(dataset, "fan", unrelated)
        fact, falls, returns = plant(dataset, shape, size), [], []
        for _ in range(REPEATS):
            seconds, queries, revised = measure(refute, dataset, fact, "benchmark", reason="Timing.")
            assert len(revised.changes) == size + 2
            falls.append(seconds)
            returns.append(measure(undo, dataset, revised.revision, "benchmark")[0])
        times = f"{min(falls) * 1000:,.0f} ms | {min(returns) * 1000:,.0f} ms"
        print(f"| {shape} | {size:,} | {unrelated:,} | {times} | {queries} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(REVISOR_HOME=home, DJANGO_SETTINGS_MODULE="config.settings", DATABASE_URL="", REDIS_URL="")
        main()
