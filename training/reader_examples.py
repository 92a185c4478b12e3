"""The reader's examples: model-labelled questions and chains, and questions on public prose."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from language.words import terms
from training import public
from training.examples import DATA, Example, Row, dice, extracted, read_rows, some, sources, spans_of

SINGLES = ("single", "plain", "reworded")
MOST_WORDS = 55
SHARED_TERMS = 2  # With fewer, a fact needs its neighbours to be an answer.
NAME = re.compile(r"(?<!^)\b[A-Z][a-z]+(?: [A-Z][a-z]+)*")

# How often each kind of variation is made. All of them every time would triple the cost of training.
STRANGER_SHARE = 0.3
OFF_CHAIN_SHARE = 0.5
TITLED_SHARE = 0.5
WINDOW_SHARE = 0.15


def labelled() -> Iterator[Example]:
    singles = [row for name in SINGLES for row in read_rows(DATA / "questions" / f"{name}.jsonl")]
    for at, row in enumerate(singles):
        yield from _single(row, singles[:at])
    chains = [row["steps"] for row in read_rows(DATA / "questions" / "chains.jsonl")]
    for at, steps in enumerate(chains):
        yield from _chain(steps)
        yield from _broken_chain(steps, [other[0]["value"] for other in chains[:at]])
    for row in sources():
        yield from _source(row)


def mined(folder: Path) -> Iterator[Example]:
    for article in public.articles(folder):
        yield from _article(article)
    for search in public.searches(folder):
        yield from _search(search)


def _single(row: Row, earlier: Sequence[Row]) -> Iterator[Example]:
    question = row["question"]
    chance = dice(question)
    for answer in row["answers"]:
        fact, value = answer["fact"], answer["value"]
        if value in ("yes", "no"):
            yield Example(question, fact, value, question, "yes-no")
        else:
            yield Example(question, fact, "answers", question, "single" if value else "open", spans_of(fact, value))
    for fact in row["misses"]:
        yield Example(question, fact, "miss", question, "near-miss")
    if chance.random() < STRANGER_SHARE:
        # The same words, asked of a name that the fact does not have.
        strangers = [name for other in some(earlier, 5, chance) for name in NAME.findall(other["question"])]
        for answer in some(row["answers"], 1, chance):
            names = [name for name in NAME.findall(question) if name in answer["fact"]]
            if names and strangers and strangers[0] not in answer["fact"]:
                yield Example(question.replace(names[0], strangers[0]), answer["fact"], "miss", question, "stranger")


def _source(row: Row) -> Iterator[Example]:
    """Facts as the extractor leaves them: one that gives the answer, and the likeliest of a document that does not."""
    group = row["documents"][0]
    for item in row["questions"]:
        question, answers = item["question"], list(zip(row["documents"], item["answers"], strict=True))
        chance, asked = dice(question, group), set(terms(question))
        for document, value in some([pair for pair in answers if pair[1]], 1, chance):
            match [text for text in extracted(document) if spans_of(text, value)]:
                case [text] if len(asked & set(terms(text))) >= min(SHARED_TERMS, len(asked)):
                    yield Example(question, text, "answers", group, "source", spans_of(text, value))
        if silent := [text for document, value in answers if not value for text in extracted(document)]:
            likeliest = max(silent, key=lambda text: len(asked & set(terms(text))))
            yield Example(question, likeliest, "miss", group, "source-miss")


def _chain(steps: Sequence[Row]) -> Iterator[Example]:
    facts = [step["fact"] for step in steps]
    group = facts[0]
    for last, step in enumerate(steps):
        for question in step["ask"]:
            chance = dice(question)
            for at in range(last + 1):
                text = " ".join(facts[: at + 1])
                span = spans_of(text, steps[at]["value"], len(text) - len(facts[at]))
                label = "answers" if at == last else "leads"
                yield Example(question, text, label, group, f"chain-{label}", span)
            wrong = [("detour", [*facts[:at], steps[at]["detour"]]) for at in range(last + 1) if steps[at]["detour"]]
            # The wrong last step is the miss that would be given as an answer, so it is always kept.
            kept = wrong[-1:] + [miss for miss in wrong[:-1] if chance.random() < OFF_CHAIN_SHARE]
            if last + 1 < len(steps) and chance.random() < OFF_CHAIN_SHARE:
                kept.append(("overshoot", facts[: last + 2]))
            if last and chance.random() < OFF_CHAIN_SHARE:
                at = chance.choice([last, chance.randint(1, last)])
                if steps[at - 1]["value"].casefold() not in question.casefold():
                    kept.append(("unanchored", [facts[at]]))
            for kind, path in kept:
                yield Example(question, " ".join(path), "miss", group, kind)


def _broken_chain(steps: Sequence[Row], strangers: Sequence[str]) -> Iterator[Example]:
    """The right kind of last fact, but about something else than the step before it led to."""
    facts = [step["fact"] for step in steps]
    chance = dice(*facts)
    last = chance.randrange(len(steps))
    link = steps[last - 1]["value"]
    if last and link in facts[last]:
        for stranger in some([name for name in strangers if name.istitle() and name != link], 1, chance):
            text = " ".join([*facts[:last], facts[last].replace(link, stranger)])
            for question in some(steps[last]["ask"], 1, chance):
                yield Example(question, text, "miss", facts[0], "broken")


def _article(article: Row) -> Iterator[Example]:
    texts = [text for paragraph in article["paragraphs"] for text in public.sentences(paragraph, 2 * MOST_WORDS)]
    questions = [row["question"] for row in article["questions"]]
    likeness = public.embed(questions) @ public.embed(texts).T
    for row, scores in zip(article["questions"], likeness, strict=True):
        question, value = row["question"], row["answers"][0]
        chance = dice(question)
        title = f"{article['title']}: " if chance.random() < TITLED_SHARE else ""
        nearest = (-scores).argsort().tolist()
        # The file gives no position for an answer: take the nearest sentence that has its words.
        for at in [at for at in nearest[:5] if spans_of(texts[at], value)][:1]:
            before = title + (f"{texts[at - 1]} " if at and chance.random() < WINDOW_SHARE else "")
            text = before + texts[at]
            yield Example(question, text, "answers", question, "article", spans_of(text, value, len(before)))
        others = [at for at in nearest if value.casefold() not in texts[at].casefold()]
        for at in some([at for at in others[:3] if len(texts[at].split()) <= MOST_WORDS], 1, chance):
            yield Example(question, title + texts[at], "miss", question, "article-miss")


def _search(search: Row) -> Iterator[Example]:
    question = search["question"]
    chance = dice(question)
    pages = [(page, public.sentences(page["text"], MOST_WORDS)) for page in search["documents"]]
    values = {page["answer"] for page, _ in pages if page["type"] != "noise"}
    names = NAME.findall(question)
    # A false page answers too, with its own value. Only a sentence that names what was asked about stands alone.
    hits = [
        (text, span)
        for page, texts in pages
        for text in texts
        if page["type"] != "noise" and (span := spans_of(text, page["answer"])) and any(name in text for name in names)
    ]
    misses = [
        text for _, texts in pages for text in texts if not any(value.casefold() in text.casefold() for value in values)
    ]
    if not hits:
        return
    asked = public.embed([question])[0]
    text, span = hits[int((public.embed([text for text, _ in hits]) @ asked).argmax())]
    yield Example(question, text, "answers", question, "page", span)
    for text in some([text for text in misses if any(name in text for name in names)] or misses, 1, chance):
        yield Example(question, text, "miss", question, "page-miss")
