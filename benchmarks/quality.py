"""Score a running server on the cases that docs/quality.md reports: python -m benchmarks.quality [--public FOLDER]"""

import argparse
import json
import os
from pathlib import Path

from benchmarks.folders import folders
from benchmarks.score import SUITES, Figures, Server

DATA = Path(__file__).parent / "data"
EVERY_LINE, ODD_LINES, LATER_ARTICLES = slice(None), slice(1, None, 2), slice(12, None)

OWN = [
    ("stories", "stories-test", EVERY_LINE),
    ("stories", "stories-test-2", EVERY_LINE),
    ("stories", "stories", EVERY_LINE),
    ("stories", "field-reports", EVERY_LINE),
    ("pairs", "pairs", ODD_LINES),
    ("turns", "turns", ODD_LINES),
]
PUBLIC = [
    ("prose", "prose", LATER_ARTICLES),
    ("consolidation", "consolidation", EVERY_LINE),
    ("web", "web", EVERY_LINE),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--public", type=Path, help="a folder with prose.jsonl, consolidation.jsonl and web.jsonl")
    parser.add_argument("--only", help="the name of one file, without its ending, or `folders`")
    parser.add_argument("--url", default=os.environ.get("REVISOR_URL", "http://127.0.0.1:8000"))
    parser.add_argument("--key", default=os.environ.get("REVISOR_API_KEY", ""))
    options = parser.parse_args()
    runs = [(DATA, *run) for run in OWN] + [(options.public, *run) for run in PUBLIC if options.public]
    server = Server(options.url, options.key)
    for folder, suite, name, part in runs:
        if options.only in (None, name):
            lines = (folder / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()[part]
            report(name, SUITES[suite](server, [json.loads(line) for line in lines]))
    if options.only in (None, "folders"):
        report("folders", folders(server, sorted(filter(Path.is_dir, (DATA / "folders").iterdir()))))


def report(name: str, figures: Figures) -> None:
    print(name, json.dumps({figure: round(value, 3) for figure, value in figures.items()}), flush=True)


if __name__ == "__main__":
    main()
