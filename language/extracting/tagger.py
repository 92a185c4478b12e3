"""Parsing sentences with the distilled network."""

import json
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from language.engine import hub
from language.engine.protocols import Vectors
from language.extracting.lexicon import Lexicon
from language.extracting.network import Network, WordEncoder, spelling
from language.extracting.parse import Parse, Word
from language.extracting.words import Span, word_spans

MOST_WORDS = 160  # Their pieces fit the encoder's 512 positions. Later words stay in the text, unparsed.
WORDS_PER_BATCH = 1000
LEAST_VERB_CHANCE = 0.01


class Tagger:
    def __init__(self) -> None:
        with safe_open(hub.WEIGHTS / "tagger.safetensors", "np") as file:
            self._labels = json.loads(file.metadata()["labels"])
            self._network = Network({name: file.get_tensor(name).astype(np.float32) for name in file.keys()})  # noqa: SIM118
        self._encoder = WordEncoder()
        self.lexicon = Lexicon(self._encoder.leanings)

    def parse(self, sentences: Sequence[str]) -> list[Parse]:
        """One parse for each sentence. None may be blank."""
        spans = {sentence: word_spans(sentence)[:MOST_WORDS] for sentence in sentences}
        by_length = defaultdict(list)
        for sentence, found in spans.items():
            by_length[len(found)].append(sentence)
        parses: dict[str, Parse] = {}
        for length, group in by_length.items():
            size = WORDS_PER_BATCH // length
            for start in range(0, len(group), size):
                batch = group[start : start + size]
                parses.update(zip(batch, self._parse_batch(batch, [spans[text] for text in batch]), strict=True))
        return [parses[sentence] for sentence in sentences]

    def _parse_batch(self, texts: list[str], spans: list[list[Span]]) -> list[Parse]:
        words = [[text[start:end] for start, end in found] for text, found in zip(texts, spans, strict=True)]
        context, tags, kinds, arcs = self._network(self._encoder(words), np.stack(list(map(spelling, words))))
        verbs = [self._insist_on_verb(*parts) for parts in zip(texts, tags, arcs, strict=True)]
        heads = [best_tree(scores) for scores in arcs]
        deps = self._network.label(context, np.array(heads))
        names = [
            [[self._labels[task][choice] for choice in row] for row in scores.argmax(-1).tolist()]
            for task, scores in (("tag", tags), ("dep", deps), ("kind", kinds))
        ]
        parses = [self._assemble(*parts) for parts in zip(texts, spans, heads, *names, strict=True)]
        for parse, verb_was_forced in zip(parses, verbs, strict=True):
            before = [word for word in parse.root.children if word.index < parse.root.index and word.tag != "DT"]
            if verb_was_forced and before and not parse.root.subject:
                next((word for word in reversed(before) if word.is_noun), before[-1]).dep = "nsubj"
        return parses

    def _insist_on_verb(self, text: str, tags: Vectors, arcs: Vectors) -> bool:
        """In "Room 12 seats 40." the verb looks like a plural. A full stop is reason to take the runner-up reading."""
        names = self._labels["tag"]
        if not text.endswith(".") or any(names[best].startswith(("VB", "MD")) for best in tags.argmax(-1).tolist()):
            return False
        chances = np.exp(tags[:, names.index("VBZ")] - np.logaddexp.reduce(tags, -1))
        verb = int(chances.argmax())
        if chances[verb] < LEAST_VERB_CHANCE or verb == 0:
            return False
        tags[verb, names.index("VBZ")] = tags[verb].max() + 1
        arcs[verb, verb] = arcs[verb].max() + 100
        return True

    def _assemble(
        self, text: str, spans: list[Span], heads: list[int], tags: list[str], deps: list[str], kinds: list[str]
    ) -> Parse:
        words = []
        for n, (start, end) in enumerate(spans):
            lean, known = self.lexicon.namelikeness(text[start:end]), self.lexicon.knows(text[start:end])
            words.append(Word(n, text[start:end], start, end, tags[n], deps[n], kinds[n], lean, known))
        for word, head in zip(words, heads, strict=True):
            word.head = words[head]
            if head != word.index:
                word.head.children.append(word)
        return Parse(text, words, next(word for word in words if word.head is word))


def best_tree(scores: NDArray[np.float32]) -> list[int]:
    """Each word's head in the best projective tree with one root (Eisner, 1996), given scores[child, head]."""
    size = len(scores)
    # Best scores of spans by [start, end], headed at their left or right end; an arc joins the two ends.
    left, right, left_arc, right_arc = np.zeros((4, size, size))
    left_cut, right_cut, arc_cut = np.zeros((3, size, size), dtype=int)
    for width in range(1, size):
        start = np.arange(size - width)
        end = start + width
        s, e, cuts = start[:, None], end[:, None], start[:, None] + np.arange(width)
        options = left[s, cuts] + right[cuts + 1, e]
        arc_cut[start, end], best = start + options.argmax(1), options.max(1)
        left_arc[start, end], right_arc[start, end] = best + scores[end, start], best + scores[start, end]
        options = left_arc[s, cuts + 1] + left[cuts + 1, e]
        left_cut[start, end], left[start, end] = start + 1 + options.argmax(1), options.max(1)
        options = right[s, cuts] + right_arc[cuts, e]
        right_cut[start, end], right[start, end] = start + options.argmax(1), options.max(1)
    root = int((right[0] + left[:, -1] + scores.diagonal()).argmax())
    heads = [root] * size
    pending = [(root, 0), (root, size - 1)]  # A head, and the far end of what it governs on one side.
    while pending:
        head, far = pending.pop()
        if head != far:
            child = int(left_cut[head, far] if head < far else right_cut[far, head])
            heads[child] = head
            low, high = sorted((head, child))
            pending += [(child, far), (low, int(arc_cut[low, high])), (high, int(arc_cut[low, high]) + 1)]
    return heads
