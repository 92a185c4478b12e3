"""What eight times the input costs the readers and the alignment of editions: python -m benchmarks.reading"""

import time
from collections.abc import Callable
from contextlib import suppress
from unittest import mock

from language.blocks import Kind
from language.editions.alignment import align
from language.editions.entries import Entry
from language.errors import RefusalError
from language.reading.files import read_file
from tests.language.reading.exports import as_json, chatgpt, slack

CUE = "00:01.000 --> 00:02.000\n"
MAIL = "From: a@example.org\n"
SHAPES: dict[str, Callable[[int], str]] = {
    "one line.md": lambda n: "word " * n,
    "one word.md": lambda n: "a" * 5 * n,
    "spaces.md": lambda n: "a" + " " * 5 * n + "b",
    "brackets.md": lambda n: "[[*a_`<" * n,
    "short lines.md": lambda n: "a b\n" * (n // 4),
    "wrapped.md": lambda n: ("Word " + "word " * 13 + "\n") * (n // 8),
    "deep list.md": lambda n: "- " * n + "a",
    "deep quotation.md": lambda n: "> " * n + "a",
    "wide table.md": lambda n: ("|" + "a|" * (n // 20) + "\n") * 5,
    "fences.md": lambda n: "```a\n" * (n // 4),
    "comments.md": lambda n: "%% a\nb %% c\n<!--\n" * (n // 8),
    "headers.md": lambda n: "From: a\nTo: b\n" * (n // 40),
    "attributions.md": lambda n: "On 3 March 2025 at 10:00, A <a@example.org> wrote:\n> a\n" * (n // 40),
    "dialogue.txt": lambda n: "user: a\nassistant: b\n" * (n // 8),
    "chat.txt": lambda n: "14/06/2025, 18:02 - Sam: a\n" * (n // 20),
    "long message.txt": lambda n: "[09:14] Ada: a\n" + "b\n\n" * (n // 8),
    "diary.md": lambda n: "4 May 2025\n\nWord.\n\n" * (n // 20),
    "cues.vtt": lambda n: f"{CUE}a\n\n" * (n // 4),
    "one cue.vtt": lambda n: CUE + "<v a>[b <i " * n,
    "recipients.eml": lambda n: f"{MAIL}To: " + 'a, "b ' * n + "\n\na",
    "flowed.eml": lambda n: f"{MAIL}Content-Type: text/plain; format=flowed\n\n" + "a \n" * n,
    "emails.mbox": lambda n: f"From a\n{MAIL}\na\n\n" * (n // 100),
    "turns.json": lambda n: as_json([chatgpt("a", *[("user", "a")] * (n // 10))]).decode(),
    "marks.json": lambda n: as_json([slack(0, "U1", ":a:*b <c ``" * n)]).decode(),
    "emoji.json": lambda n: as_json([slack(0, "U1", ":a:" * n + "b")]).decode(),
}

EDITIONS: dict[str, Callable[[int, int], Entry]] = {
    "long editions": lambda at, edition: Entry(f"£{at + edition}", Kind.CELL, (), "Fee", f"Item {at}"),
    "wide editions": lambda at, edition: Entry(f"£{at}", Kind.CELL, (), f"Fee {'ab'[edition]}{at}", "Item"),
    "editions in prose": lambda at, edition: Entry(f"The kiln in shed q{at // 3} is {['hot', 'cold'][edition]} today."),
}


def cost_of(name: str, size: int) -> float:
    if name in EDITIONS:
        documents = [[EDITIONS[name](at, edition) for at in range(size // 10)] for edition in (0, 1)]
        began = time.process_time()
        align(*documents)
        return time.process_time() - began
    data, began = SHAPES[name](size).encode(), time.process_time()
    with suppress(RefusalError):
        read_file(name, data)
    return time.process_time() - began


def main() -> None:
    with mock.patch("language.reading.files.read_apart", lambda read: read()):  # So that this process is timed.
        for name in (*SHAPES, *EDITIONS):
            small, large = (min(cost_of(name, size) for _ in range(3)) for size in (2_000, 16_000))
            print(f"{name:20} {1000 * large:6.0f} ms {large / small:6.1f} times")


if __name__ == "__main__":
    main()
