"""The small changes of form that putting a name in a pronoun's place calls for."""

from itertools import takewhile

from language.extracting.parse import AUXILIARY_DEPS, Rewrite, Word
from language.extracting.wordlist import wordlist

SINGULAR_FORMS = {"m": "is", "ve": "has", "dont": "doesn't", "havent": "hasn't"}
SINGULAR_FORMS |= {"am": "is", "'m": "is", "are": "is", "'re": "is", "were": "was", "have": "has", "'ve": "has"}
PAST_FORMS = wordlist("was had did got went met left lost made took quit put read won bought sold built grew said")
MODALS = wordlist("can ca could will wo would shall should may might must cannot cant wont didnt couldnt wasnt")


def possessive(name: str) -> str:
    return name + ("'" if name.endswith("s") and " " in name else "'s")


def third_person(verb: str) -> str:
    if verb in SINGULAR_FORMS:
        return SINGULAR_FORMS[verb]
    if verb.endswith(("s", "x", "z", "ch", "sh", "o")):
        return verb + "es"
    return verb[:-1] + "ies" if verb.endswith("y") and verb[-2:-1] not in "aeiou" else verb + "s"


def agree(rewrite: Rewrite, pronoun: Word, to_singular: bool) -> None:
    """Fit the verbs to the name that replaces their subject, and write out "'s" and "'ll"."""
    parse = rewrite.parse
    later = [word for word in parse.words[pronoun.index + 1 :] if word.tag != "RB" and word.lower not in ("no", "all")]
    later = [word for word in later if word.lower not in ("longer", "kinda")]
    if not later:
        return
    verb = later[0]
    if verb.lower in ("'s", "'d", "'ll"):
        following = later[1] if len(later) > 1 else verb
        perfect = following.tag in ("VBN", "VBD") and verb.dep != "auxpass"
        full = {"'s": "has" if perfect else "is", "'d": "had" if perfect else "would", "'ll": "will"}[verb.lower]
        rewrite.replace(verb, verb, " " + full)
    elif to_singular:
        main = verb.head if verb.dep in AUXILIARY_DEPS else verb
        shared = [word for word in main.conjuncts() if word.is_verb and not word.subject]
        shared = list(takewhile(lambda word: parse.before(word) != "please", shared))
        for word in [verb, *(other.child(*AUXILIARY_DEPS) or other for other in shared)]:
            is_present = word is verb or word.tag == "VBP" or word.lower in SINGULAR_FORMS or main is verb
            if word.lower in SINGULAR_FORMS or (is_present and _is_base_form(word, word is verb)):
                rewrite.replace(
                    word, word, " " * (word.start == pronoun.end or word.lower[0] == "'") + third_person(word.lower)
                )
    elif verb.lower[0] == "'" and verb.lower in SINGULAR_FORMS:
        rewrite.replace(verb, verb, " have" if verb.lower == "'ve" else " are")


def _is_base_form(word: Word, follows_pronoun: bool) -> bool:
    if not word.text.isalpha() or word.lower in MODALS | PAST_FORMS:
        return False
    # Straight after "I" it is a verb, even where the tagger saw a noun.
    misread = follows_pronoun and word.tag in ("NN", "NNP", "IN", "JJ") and word.lower not in ("in", "as", "of", "at")
    return word.tag in ("VBP", "VB") or (misread and not word.lower.endswith("ed") and word.text.islower())
