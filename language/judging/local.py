"""The local judge: an NLI model with an adapter trained on our five verdicts, and a few guards around it."""

import re
from collections.abc import Sequence

from language.engine.lazy import adapted_model
from language.engine.protocols import Evidence, Judgement, Statement, Verdict
from language.extracting.doubt import casts_doubt, may_mean_one_detail, points_back
from language.extracting.prefixes import topic_of
from language.judging import guards, reasons
from language.judging.odds import scale_odds
from language.words import terms, wording

REPORTED = 0.25
"""A clash or a discrediting is reported from this chance up. The caller's thresholds decide what it does."""

CLEARLY_AN_UPDATE = 0.85
"""The share of a clash's chance that must fall to `update`. Retiring a true fact is worse than opening a conflict."""

PLAINLY_COMPATIBLE = 0.93
"""The screen, a small model at a sixth of the judge's cost, decides the pairs of which it is this sure."""

PROSE_WORDS, PROSE_ODDS = 20, 1 / 3
"""Two long sentences clash far less often in real text than among the training pairs."""

SURELY_THE_SAME = 0.8
A_SUSPICION = 0.5
"""The most that a clash gets where the model is not to be trusted, as in any language but English."""

OPENING_CHARACTERS = 300
NAMED_ODDS = 3
"""Much of the model's doubt about a discrediting is which document is meant. Naming it in full settles that."""

BOTH_CAN_BE_TRUE = "Both can be true."

_FILE_NAME = re.compile(r"(?:\d\d?[-_ ])?(.+)\.[a-z]{2,5}")
_ONLY_A_SUSPICION = (guards.bears_out, guards.give_figures_of_others, guards.measure_different_things)

Chances = dict[str, float]


class LocalJudge:
    name = "local"

    def warm(self) -> None:
        for name in ("screen", "judge", "evidence"):
            adapted_model(name)

    def compare(self, pairs: Sequence[tuple[Statement, Statement]]) -> list[Judgement]:
        """The word "Correction:" makes the model see an update in whatever else is known of the subject. So the
        claims are compared bare, and the label only decides what a clash means."""
        bare = [(guards.unlabelled(earlier), guards.unlabelled(later)) for earlier, later in pairs]
        judgements = self._compare(bare)
        labelled = [at for at, (pair, claims) in enumerate(zip(pairs, bare, strict=True)) if pair[1] != claims[1]]
        # Two values of one relation may both be true, but not when the second is given as a correction.
        doubtful = [
            at for at in labelled if judgements[at].verdict == Verdict.COMPATIBLE and guards.say_the_same_of(*bare[at])
        ]
        for at in labelled:
            if judgements[at].verdict == Verdict.CONFLICT and all(each.english for each in pairs[at]):
                judgements[at] = Judgement(Verdict.UPDATE, judgements[at].confidence, reasons.for_update(*pairs[at]))
        for at, judgement in zip(doubtful, self._compare([pairs[at] for at in doubtful]), strict=True):
            judgements[at] = judgement
        return judgements

    def _compare(self, pairs: Sequence[tuple[Statement, Statement]]) -> list[Judgement]:
        known = [_without_model(*pair) for pair in pairs]
        texts = {
            at: (a.text, guards.respelled(b.text, like=a.text)) for at, (a, b) in enumerate(pairs) if not known[at]
        }
        screened = [at for at in texts if _suits_the_screen(*pairs[at])]
        for at, chances in zip(screened, _chances("screen", [texts[at] for at in screened]), strict=True):
            if chances[Verdict.COMPATIBLE] >= PLAINLY_COMPATIBLE:
                known[at] = Judgement(Verdict.COMPATIBLE, chances[Verdict.COMPATIBLE], BOTH_CAN_BE_TRUE)
        judged = iter(_chances("judge", [pair for at, pair in texts.items() if not known[at]]))
        return [judgement or _decide(*pair, next(judged)) for pair, judgement in zip(pairs, known, strict=True)]

    def may_discredit(self, statement: Statement) -> bool:
        return statement.english and casts_doubt(statement.text)

    def discredits(self, statement: Statement, documents: Sequence[Evidence]) -> list[Judgement]:
        if not statement.english:
            unread = Judgement(Verdict.COMPATIBLE, A_SUSPICION, "The local judge reads only English.")
            return [unread] * len(documents)
        chances = _chances(
            "evidence", [(described(document), _aimed(statement.text, document)) for document in documents]
        )
        return [
            _weigh(statement, document, chance[Verdict.DISCREDITS])
            for document, chance in zip(documents, chances, strict=True)
        ]


def _chances(name: str, texts: Sequence[tuple[str, str]]) -> list[Chances]:
    model = adapted_model(name)
    return [dict(zip(model.classes, found.chances, strict=True)) for found in model.predict(texts)]


def _without_model(earlier: Statement, later: Statement) -> Judgement | None:
    if wording(earlier.text) == wording(later.text):
        return Judgement(Verdict.SAME, 1.0, "They have the same words.")
    are_apart = guards.measure_different_things(earlier, later) and not guards.differ_only_by_topic(earlier, later)
    if are_apart or guards.are_about_namesakes(earlier, later):
        return Judgement(Verdict.COMPATIBLE, 1.0, f"{earlier.subject} and {later.subject} are different things.")
    return None


def _suits_the_screen(earlier: Statement, later: Statement) -> bool:
    """Its mistakes are mostly where one word differs, or reports a change."""
    is_delicate = guards.say_the_same_of(earlier, later) or reasons.CHANGE_CUE.search(later.text)
    return earlier.english and later.english and not is_delicate


def _decide(earlier: Statement, later: Statement, chances: Chances) -> Judgement:
    english = earlier.english and later.english
    clash = chances[Verdict.CONFLICT] + chances[Verdict.UPDATE]
    if chances[Verdict.SAME] >= REPORTED and guards.differ_across_units(earlier.text, later.text):
        # The model saw one claim made twice, and took the conversion on trust.
        clash += chances[Verdict.SAME]
    clash = min(clash, 1.0 if english else A_SUSPICION)
    is_prose = min(len(each.text.split()) for each in (earlier, later)) > PROSE_WORDS
    if clash >= REPORTED:
        if any(guard(earlier, later) for guard in _ONLY_A_SUSPICION):
            return Judgement(Verdict.CONFLICT, min(clash, A_SUSPICION), reasons.for_conflict(earlier, later))
        if english and chances[Verdict.UPDATE] >= CLEARLY_AN_UPDATE * clash:
            return Judgement(Verdict.UPDATE, clash, reasons.for_update(earlier, later))
        clash = scale_odds(clash, PROSE_ODDS) if is_prose else clash
        return Judgement(Verdict.CONFLICT, clash, reasons.for_conflict(earlier, later))
    if english and chances[Verdict.SAME] >= SURELY_THE_SAME and guards.may_merge(earlier, later):
        return Judgement(Verdict.SAME, chances[Verdict.SAME], "They say the same thing in other words.")
    return Judgement(Verdict.COMPATIBLE, 1 - clash, BOTH_CAN_BE_TRUE)


def described(document: Evidence) -> str:
    """A document in the form that the adapter was trained on."""
    author = f" by {document.speaker}" if document.speaker else ""
    opening = " ".join(document.opening[:OPENING_CHARACTERS].split())
    return f'Document "{_label(document.source)}"{author} says: {opening}'


def _aimed(text: str, document: Evidence) -> str:
    """A statement that points back is only asked about the document that its own text has named before."""
    return f"{_label(document.source)}: {text.removeprefix(topic_of(text))}" if points_back(text) else text


def _label(source: str) -> str:
    """ "07-noise-survey.pdf" is the noise survey."""
    name = _FILE_NAME.fullmatch(source)
    return re.sub(r"_|(?<![A-Z])-", " ", name[1]) if name else source


def _weigh(statement: Statement, document: Evidence, chance: float) -> Judgement:
    label = set(terms(_label(document.source)))
    if len(label) > 1 and label <= set(terms(statement.text)):
        chance = scale_odds(chance, NAMED_ODDS)
    if may_mean_one_detail(statement.text):
        chance = min(chance, A_SUSPICION)
    name = f"“{document.source}”" if document.source else "the document"
    if chance >= REPORTED:
        return Judgement(Verdict.DISCREDITS, chance, f"It says that {name} cannot be relied on.")
    return Judgement(Verdict.COMPATIBLE, 1 - chance, f"It does not put {name} in doubt.")
