"""Splitting a sentence into claims that can be retired one by one. In doubt it stays whole."""

from collections.abc import Callable, Sequence
from itertools import takewhile

from language.extracting.parse import AUXILIARY_DEPS, FINITE_TAGS, Parse, Word
from language.extracting.wordlist import wordlist

NEGATIONS = wordlist("not n't no never neither nor none nobody nothing cannot without hardly few")
HEDGES = wordlist(
    """if unless whether provided assuming suppose when whenever until either or maybe perhaps possibly probably likely
    reportedly allegedly apparently supposedly according respectively otherwise"""
)
REPORTING_VERBS = wordlist(
    """say says said claim claims claimed think thinks thought believe believes believed hear heard guess reckon suspect
    suspects allege alleges alleged deny denies denied doubt doubts told understand suggests suggested"""
)
BACK_REFERENCES = wordlist("it them this that these those so both former latter")
# Each of these holds for every item of a list alone, and for many items at once. "Led by A and B" does not.
DISTRIBUTIVE = wordlist(
    """allergic intolerant fluent interested like likes love loves enjoy enjoys hate hates dislike dislikes speak speaks
    play plays keep keeps own owns sell sells make makes produce produces manufacture manufactures supply supplies use
    uses support supports offer offers grow grows teach teaches stock stocks eat eats avoid avoids accept accepts
    operate operates export exports import imports collect collects"""
)
FIXED_PAIRS = {
    tuple(pair.split())
    for pair in wordlist(
        """fish_chips salt_vinegar mac_cheese macaroni_cheese gin_tonic rock_roll rhythm_blues drum_bass black_white
        bed_breakfast research_development health_safety hide_seek track_field bread_butter sweet_sour trinidad_tobago
        bosnia_herzegovina"""
    )
}
ALWAYS_PASSIVE = wordlist("based located headquartered situated born raised buried registered incorporated")
SUBORDINATORS = wordlist(
    "that because since although though while as before after between both shows show showed found means"
)
NOUN_PHRASE_TAGS = wordlist("DT PRP PRP$ POS JJ JJS NN NNS NNP NNPS")
LASTING_PARTICIPLES = wordlist("led managed run headed chaired owned sponsored based located headquartered")
MOST_ROUNDS = 4


def split_all(parses: Sequence[Parse], parser: Callable[[Sequence[str]], list[Parse]]) -> list[list[Parse]]:
    """Each sentence's clauses. A piece is parsed afresh, and may split again."""
    done = [[parse] for parse in parses]
    fresh = set(parses)
    for _ in range(MOST_ROUNDS):
        pieces = {parse: found for parse in fresh if (found := _split(parse))}
        texts = sorted({text for found in pieces.values() for text in found})
        parsed = dict(zip(texts, parser(texts), strict=True))
        # A piece that is no clause shows that the sentence was misread.
        results = {
            parse: [parsed[text] for text in found]
            for parse, found in pieces.items()
            if all(parsed[text].is_clause for text in found)
        }
        done = [[piece for parse in clauses for piece in results.get(parse, [parse])] for clauses in done]
        fresh = {piece for found in results.values() for piece in found}
    return done


def _split(parse: Parse) -> list[str]:
    if parse.words[-1].end < len(parse.text):
        return []
    ways = (_at_punctuation, _at_verb, _at_new_subject, _at_aside, _at_objects)
    pieces = next(filter(None, (way(parse) for way in ways)), [])
    stop = "." if parse.text.endswith((".", "!")) else ""
    return [piece.rstrip(" ,;–—") + ("" if piece.endswith((".", "!", '."')) else stop) for piece in pieces]


def _has_scope(words: Sequence[Word]) -> bool:
    """Whether something here may qualify what follows."""
    return any(word.lower in HEDGES or word.lower in REPORTING_VERBS or word.dep == "ccomp" for word in words)


def _is_attributed(parse: Parse) -> bool:
    """Whether it opens with "According to", which every piece must then repeat."""
    return parse.words[0].lower == "according"


def _has_clause(words: Sequence[Word]) -> bool:
    return any(word.is_finite and word.subject in words and word.dep not in ("relcl", "advcl") for word in words)


def _at_punctuation(parse: Parse) -> list[str]:
    """At a semicolon, or at the comma in "I am vegetarian, I live in Leeds"."""
    for mark in parse.words[1:-1]:
        if mark.text not in ";," or parse.is_enclosed(mark):
            continue
        left, right = parse.words[: mark.index], parse.words[mark.index + 1 :]
        spliced = left[0].lower in ("i", "my") and right[0].lower in ("i", "my")
        qualified = any(word.lower in HEDGES | REPORTING_VERBS or word.text == ":" for word in left)
        if (mark.text == ";" or spliced) and not qualified and _has_clause(left) and _has_clause(right):
            return [parse.text[: mark.start], parse.text[right[right[0].tag == "CC" and len(right) > 1].start :]]
    return []


def _at_verb(parse: Parse) -> list[str]:
    root, subject = parse.root, parse.root.subject
    verb = next((word for word in root.having("conj") if word.is_verb and word.index > root.index), None)
    if not subject or not verb or subject.index > root.index or not root.is_finite:
        return []
    start = cut = verb.first.index
    while parse.words[cut - 1].lower in ("and", "but", ","):
        cut -= 1
    left, right = parse.words[:cut], parse.words[start:]
    if (
        cut == start
        or cut <= root.index + 1
        or _has_scope(left[_is_attributed(parse) :])
        or parse.is_enclosed(right[0])
    ):
        return []
    if any(word.lower in ("if", "unless", "provided", "according", "respectively") for word in right):
        return []
    if right[0].dep == "mark" or any(word.is_verb for word in left[_is_attributed(parse) : subject.first.index]):
        return []
    lead = _lead_for(parse, verb, left, right) if not verb.subject else _setting_for(parse, verb, right)
    return [] if lead is None else [parse.text[: left[-1].end], lead + parse.text[right[0].start :]]


def _at_new_subject(parse: Parse) -> list[str]:
    """At "and its budget is", by tags alone, since a parser easily reads "Falcon and its budget" as a pair."""
    for joint in parse.words[3:-3]:
        if joint.lower != "and" or parse.is_enclosed(joint):
            continue
        left, right = parse.words[: joint.index], parse.words[joint.index + 1 :]
        verbs = [word for word in left if word.tag in FINITE_TAGS]
        if len(verbs) != 1 or verbs[0] is left[-1] or left[0].tag in ("IN", "RB") or _is_subordinating(parse.words):
            continue
        subject = list(takewhile(lambda word: word.tag in NOUN_PHRASE_TAGS, right[:-1]))
        verb = right[len(subject)]
        is_new = verb.tag == "VBZ" or verb.lower == "was" or (verb.tag in FINITE_TAGS and right[0].tag[:3] == "PRP")
        if subject and is_new:
            return [parse.text[: joint.start], parse.text[right[0].start :]]
    return []


def _at_aside(parse: Parse) -> list[str]:
    """At a remark on a name, set off by commas: "Falcon, which costs 2M" or "Falcon, led by Anna,"."""
    words, root = parse.words, parse.root
    commas = [word for word in words[1:-3] if word.text == ","]
    if not commas or len(commas) > 2 or not root.subject or _has_scope(words) or parse.is_enclosed(commas[0]):
        return []
    comma, first, second = words[commas[0].index : commas[0].index + 3]
    name = list(takewhile(lambda word: word.text[0].isupper() and word.is_noun, reversed(words[: comma.index])))
    opening = words[name[-1].index - (parse.before(name[-1]) == "the")] if name else comma
    is_subject = opening.index == 0 and len(commas) == 2 and commas[1].index < root.index
    # After "the budget of Falcon" or "an office in Leeds", the remark may be on either noun.
    is_object = len(commas) == 1 and opening.index == root.index + 1
    if not name or not (is_subject or is_object):
        return []
    named, end = parse.text[opening.start : comma.start], commas[1].start if is_subject else None
    rest = named + parse.text[commas[1].end :] if is_subject else parse.text[: comma.start]
    if first.lower in ("which", "who") and second.lower in ("is", "was", "has", "costs", "runs", "employs"):
        is_on_event = is_object and (second.lower == "was" or words[second.index + 1].lower in ("why", "how", "good"))
        return [] if is_on_event else [rest, named + parse.text[first.end : end]]
    if is_subject and first.lower in LASTING_PARTICIPLES and root.tag == "VBZ":
        return [f"{named} is {parse.text[first.start : end]}", rest]
    return []


def _is_subordinating(words: Sequence[Word]) -> bool:
    return any(word.lower in HEDGES | REPORTING_VERBS | SUBORDINATORS or word.tag[0] == "W" for word in words)


def _setting_for(parse: Parse, verb: Word, right: list[Word]) -> str | None:
    """What a second clause with its own subject shares with the first: "In 2023, "."""
    subject = parse.root.subject
    if not verb.is_finite or not subject or right[0].lower in BACK_REFERENCES - {"it"}:
        return None
    has_own = verb.subject is not None and verb.subject.first is not right[0]
    has_own |= any(word.kind == "time" for word in right)
    return "" if has_own and not _is_attributed(parse) else parse.text[: subject.first.start]


def _lead_for(parse: Parse, verb: Word, left: list[Word], right: list[Word]) -> str | None:
    """The words to repeat before a second verb that has no subject, or None if they are not certain."""
    root, subject = parse.root, parse.root.subject
    if not subject or subject.dep == "expl" or verb is verb.last or any(w.lower in ("it", "them") for w in right):
        return None
    if any(word.lower in NEGATIONS | {"some", "only", "many", "most"} for word in left[: subject.last.index + 1]):
        return None
    if any(word.tag in FINITE_TAGS for word in left[root.index + 1 :]):
        return None  # The verb may belong to the clause in between.
    negated = any(word.lower in NEGATIONS for word in left)
    auxiliaries = root.having(*AUXILIARY_DEPS)
    start = subject.first.start if any(word.kind == "time" for word in right) and not _is_attributed(parse) else 0
    bare = not verb.having(*AUXILIARY_DEPS)
    if auxiliaries and bare and verb.tag not in ("VBZ", "VBD") and not (verb.tag == "VBP" and root.tag != "VB"):
        # "Was born in Leeds and died in York" shows that a second participle need not be passive.
        unsure = root.child("auxpass") and not verb.child("agent") and verb.lower not in ALWAYS_PASSIVE
        return None if negated or unsure or verb.tag != root.tag else parse.text[start : auxiliaries[-1].end] + " "
    if negated and bare and parse.before(verb.first) != "but" and not any(word.lower == "now" for word in right):
        return None
    if not verb.is_finite and not (verb.tag == "VB" and root.tag == "VBP"):
        return None
    return parse.text[start : subject.last.end] + " "


def _at_objects(parse: Parse) -> list[str]:
    """A plain list at the end of the sentence: "is allergic to nuts and latex"."""
    root = parse.root
    predicate = root.child("acomp") or root
    if predicate.lower not in DISTRIBUTIVE or not root.subject or _has_scope(parse.words):
        return []
    if any(word.lower in NEGATIONS | {"only", "both", "between", "together"} for word in parse.words):
        return []
    words = parse.words[predicate.index + 1 :]
    words = words[bool(words) and words[0].lower in ("to", "in") and not root.child("xcomp") :]
    items: list[list[Word]] = [[]]
    for word in words[: -1 if words and words[-1].tag == "." else None]:
        if word.lower in ("and", ","):
            items += [[]] if items[-1] else []
        else:
            items[-1].append(word)
    if len(items) < 2 or not all(map(_is_plain_item, items)) or parse.before(items[-1][0]) != "and":
        return []
    before, last = items[-2:]
    joint = parse.words[last[0].index - 1]
    if (before[-1].lower, last[0].lower) in FIXED_PAIRS or (joint.kind and len(items) == 2 and joint.kind != "people"):
        return []
    # In "car and truck parts", the last noun belongs to both.
    if len(last) > 1 and last[0].tag != "DT" and before[-1].tag != "NNS" and len(before) < len(last):
        return []
    return [parse.text[: items[0][0].start] + parse.text[item[0].start : item[-1].end] for item in items]


def _is_plain_item(words: list[Word]) -> bool:
    allowed = all(word.is_noun or word.tag in ("DT", "JJ", "VBG") for word in words)
    return 0 < len(words) <= 4 and allowed and not any(word.kind == "time" for word in words)
