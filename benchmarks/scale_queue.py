"""Chat and a one-line correction on a real embedded server: idle, and then while it ingests a folder into the same
dataset. FACTS is a file with one sentence on each line.

    python -m benchmarks.scale_queue FACTS"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from benchmarks.scale_search import question_on, timed
from tests.harness import Caller, Server

KNOWN = 200
FACTS_PER_FILE = 100
PAUSE_SECONDS = 0.3
QUESTIONS_PER_CORRECTION = 8


def use(caller: Caller, questions: list[str], lengths: range) -> tuple[list[float], list[float]]:
    """Milliseconds for each answer, and for each correction from sending it until its job is done."""

    def correct(length: int) -> None:
        # Without `wait`, so that it goes through the queue.
        job = caller.post("/remember", text=f"Correction: Fenn Bridge is {length} metres long.")
        while (state := caller.get(f"/jobs/{job['id']}")["state"]) != "done":
            assert state != "failed"
            time.sleep(0.1)

    answers, corrections = [], []
    for at, question in enumerate(questions):
        answers.append(timed(caller.ask, question)[0])
        if at % QUESTIONS_PER_CORRECTION == 0:
            corrections.append(timed(correct, lengths[at])[0])
        time.sleep(PAUSE_SECONDS)
    return answers, corrections


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("facts", type=Path)
    parser.add_argument("--questions", type=int, default=80)
    given = parser.parse_args()
    facts = given.facts.read_text().splitlines()
    questions = [question_on(fact) for fact in facts[: min(given.questions, KNOWN)]]
    with tempfile.TemporaryDirectory() as home, Server(home, DATABASE_URL="", REDIS_URL="") as server:
        caller = Caller.over_http(server.url, server.key)
        caller.create_dataset()
        caller.remember("\n\n".join(["Fenn Bridge is 80 metres long.", *facts[:KNOWN]]))
        idle = use(caller, questions, range(100, 300))
        files = ["\n\n".join(facts[at : at + FACTS_PER_FILE]) for at in range(KNOWN, len(facts), FACTS_PER_FILE)]
        folder = caller.post("/remember", documents=[{"text": text, "source": str(n)} for n, text in enumerate(files)])
        busy = use(caller, questions, range(300, 500))
        assert caller.get(f"/jobs/{folder['id']}")["state"] == "running", "The folder ended too soon: give more facts"
        stored = caller.get("/facts?limit=1")["count"] - KNOWN
    print("| Server | Answer, median | Answer, p95 | Correction, median | Correction, slowest |\n|---|---|---|---|---|")
    p95 = []
    for name, (answers, corrections) in {"Idle": idle, "Ingesting": busy}.items():
        p95.append(quantiles(answers, n=20, method="inclusive")[-1])
        figures = median(answers), p95[-1], median(corrections), max(corrections)
        print(f"| {name} | {' | '.join(f'{each:,.0f} ms' for each in figures)} |")
    print(f"The p95 is {p95[1] / p95[0]:.1f} times idle. About {stored:,} of the folder's facts were stored meanwhile.")


if __name__ == "__main__":
    main()
