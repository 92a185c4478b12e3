"""Putting the speaker's name in place of "I"."""

from collections.abc import Container

from language.extracting.grammar import agree, possessive
from language.extracting.parse import Rewrite, Word
from language.reading.lines import USER

FIRST_PERSON = ("i", "me", "my", "mine", "myself")


def is_named(speaker: str) -> bool:
    return speaker.casefold() != USER


def name_speaker(rewrite: Rewrite, speaker: str, names: Container[Word]) -> dict[Word, str]:
    """Returns the words that stand for the speaker. Those inside `names` or a quotation are left."""
    parse, found = rewrite.parse, dict[Word, str]()
    name = speaker if is_named(speaker) else f"the {USER}"
    for word in parse.words:
        if word.lower not in FIRST_PERSON or word in names or parse.is_quoted(word) or _is_a_noun(rewrite, word):
            continue
        if word.lower == "myself":
            rewrite.replace(word, word, "themselves")
        elif word.lower == "my" and any(other.lower == "i" for other in found):
            rewrite.replace(word, word, "their")
        else:
            rewrite.replace(word, word, possessive(name) if word.lower in ("my", "mine") else name, name == speaker)
            found[word] = name
        if word.lower == "i":
            agree(rewrite, word, to_singular=not (parse.before(word) == "and" and word.dep == "conj"))
    return found


def _is_a_noun(rewrite: Rewrite, word: Word) -> bool:
    """As in "Phase I", "(i)" and "the mine"."""
    following = rewrite.parse.after(word)
    if word.lower == "i":
        return (
            not following
            or following.text in ").,/"
            or (word.index > 0 and word.tag != "PRP" and not following.is_verb)
        )
    return word.text == "ME" or (
        word.lower == "mine" and (word.dep == "compound" or bool(word.having("det", "amod", "compound", "poss")))
    )
