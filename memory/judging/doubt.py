"""Words that cast doubt on a source: the cheap test before the judge is asked whether a statement discredits one."""

import re

# Each is the start of a word or a phrase. One of these is enough.
DOUBT_STEMS = r"""
    forge[dr] forging fake faking falsif false fabricat fraud counterfeit hoax bogus sham\b phon[e]?y spurious
    doctored tamper manipulated photoshop deepfake rigged staged concoct plagiari back-?dat ante-?dat pre-?dated
    post-?dated retract recant rescind repudiat disavow disown discredit debunk disprov refuted invalid void
    unreliab untrustworth untru unsound unfounded baseless groundless worthless useless meaningless inadmissible
    perjur lied lie[s]?\b lying liar bribe coerc duress prank spoof impostor imposter impersonat scam fiction
    fictitious disregard miscalibrat uncalibrated malfunction disinformation misinformation debarred annul nullif
    unusable garbage nonsense rubbish invention inauthentic falsehood
"""
DOUBT_PHRASES = (
    r"(?:made|make|making|makes) (?:\w+ ){0,3}up\b",
    r"(?:not|cannot|n't|never|no longer|none|nothing|nobody|no)\b.{0,35}\b"
    r"(?:true|genuine|authentic|credib|reliab|relied|rely|trust|valid|believ|real\b|accurate|usable"
    r"|happened|took place)",
    r"(?:thr[eo]wn?|struck|strike|tossed) (?:\w+ ){0,3}(?:out|from the record)\b",
    r"(?:take[sn]?|took) (?:\w+ )?(?:back|no notice)\b|(?:gone|went) back on\b",
)

# These are everyday words, so they count only beside a word for a source.
WEAK_STEMS = r"""
    withdr invent ignore wrong fault defect flaw broke corrupt contaminat alter rewr swap cooked joke satir parody
    scrap discard reject cancel recall pulled binned mistake erro incorrect inaccura mislead admit confess
    planted mocked hack compromis dismiss revoked quash overturn never
    manufactur actually supposedly garbled aside disconnect nothing without exist distort bias retired
"""
SOURCE_STEMS = r"""
    report record document letter memo note statement testimon account\b stud(?:y|ies) survey poll audit certificate
    log data result finding reading figure number test analys assess apprais paper article stor(?:y|ies) post\b
    message e-?mail file sheet spreadsheet minutes transcript interview receipt invoice review release claim
    evidence witness source photo video footage diary ledger entr(?:y|ies) measurement sample affidavit notice
    estimate forecast wrote written said told version manuscript preprint journal exhibit translation inventory piece
    writing leak trace scan chart map plan\b contract deed valuation opinion tip rumo announcement list\b
"""


def _any_of(*starts: str) -> re.Pattern[str]:
    return re.compile(rf"(?:\b|(?=n't))(?:{'|'.join(starts)})", re.IGNORECASE)


_DOUBT = _any_of(*DOUBT_STEMS.split(), *DOUBT_PHRASES)
_WEAK = _any_of(*WEAK_STEMS.split())
_SOURCE = _any_of(*SOURCE_STEMS.split())


def casts_doubt(text: str) -> bool:
    text = text.replace("’", "'")
    return bool(_DOUBT.search(text) or (_WEAK.search(text) and _SOURCE.search(text)))
