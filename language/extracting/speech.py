"""Telling claims from questions, requests and small talk, and finding the cues around a claim."""

import re

from language.extracting.doubt import warns_against_a_source
from language.extracting.parse import Parse, Word
from language.extracting.wordlist import any_of, wordlist

GREETINGS = wordlist("hi hello hey hiya dear greetings morning good_morning good_afternoon good_evening")
FILLERS = wordlist(
    """oh ah um uh hmm ok okay so well yeah yep yes sure right great thanks thank_you btw by_the_way fyi anyway also and
    lol haha just_so_you_know for_the_record for_your_information heads_up p.s. ps nb note"""
)
CUES = wordlist(
    """correction corrected update updated actually sorry oops erratum amendment clarification edit revised in_fact
    no_wait"""
)
# A sentence made of nothing but these says nothing to remember.
CHATTER = (
    GREETINGS
    | FILLERS
    | wordlist(
        """a about advance afternoon again agreed all alright am an any anyone anything appreciate appreciated are
        as awesome back be been best brilliant bye can care catch changed cheers confusion cool course day did do doing
        done else enough evening ever everybody everyone everything excellent fair fancy fine folks for from get glad
        go going good goodbye got guys had happy has have hear help helpful helps here hope i idea in is it just kind
        know later let look looks lot love lovely luck makes many me mind moment more much my need never nice night no
        nope not noted nothing now of on one perfect please pleasure problem question quick really regards second see
        sense soon sorry sounds speak take talk team than thank that the then there think this to today tomorrow too
        understand understood us very wait was we weekend welcome what will wishes with wonderful works worries would
        wow you your 's 'm 're 'll 've 'd n't"""
    )
)
# At the start of a chat message these drop their "I", and give no order.
STATIVE_VERBS = wordlist("love like hate prefer live work own enjoy dislike have am got adore miss")
STATE_ADVERBS = wordlist("now still currently just recently")
# The tagger takes these for nouns or names when they open a sentence.
NOUNLIKE_REQUESTS = wordlist(
    "book list plan draft email call text check review schedule order note show answer reply format update ignore use"
)
QUESTION_WORDS = wordlist("who what when where why how which whats")
QUESTION_VERBS = wordlist("is are was were do does did can could will would should shall has have")
SENTENCE_WORDS = wordlist("i we you he she they it my said says wrote include includes action actions todo")
SHORTEST_REMARK = 3
SLOPPY_SPELLINGS = {
    **{"i": "I", "im": "I'm", "ive": "I've", "dont": "don't", "doesnt": "doesn't", "didnt": "didn't"},
    **{"cant": "can't", "wont": "won't", "isnt": "isn't", "arent": "aren't", "havent": "haven't", "wasnt": "wasn't"},
}

_FRAME = re.compile(
    rf"""(?:{any_of(GREETINGS)}(?:[ ][\w.]+){{0,2}}?[ ]?[,!–—][ ]|(?:hi|hey|hello)[ ](?=i|my)
    |{any_of(FILLERS)}(?:[,:!]|[ ][-–—])[ ]|(?:oh|um|ok|okay|so|yeah|btw|fyi|lol|p\.s\.)[ ](?!far|many|much|long)
    |(?:please[ ]|(?:can|could)[ ]you[ ](?=remember))?
     (?:remember|note|keep[ ]in[ ]mind|bear[ ]in[ ]mind|be[ ]aware|be[ ]advised|don['’]?t[ ]forget)
     (?:[ ]that[ ]|[:,][ ]|[ ](?=(?:I|my|we|our)\b)))+(?=\S)""",
    re.IGNORECASE | re.VERBOSE,
)
_CUE = re.compile(rf"(?:{any_of(CUES)}(?:[:,]| [-–—]) )+(?=\S)", re.IGNORECASE)
_ASIDE = re.compile(r", I(?:['’]m| am) (?:afraid|sorry to say|glad to say|happy to say)(?=[,.!]|$)")
_BARE_CORRECTION = re.compile(
    r"""\W*(?:(?:sorry|oops|apologies|actually|wait|no)\W+)*
    (?:(?:a[ ])?(?:small[ ]|quick[ ]|one[ ]|important[ ])?(?:corrections?|errat(?:um|a)|corrigend(?:um|a))
    |(?:I|we)[ ](?:got[ ](?:that|it|this)[ ]wrong|(?:was|were)[ ](?:wrong|mistaken)|misspoke|made[ ]a[ ]mistake)
    |my[ ](?:mistake|bad|error)|(?:scratch|strike)[ ]that|that(?:['’]s|[ ]is|[ ]was)[ ](?:wrong|incorrect|not[ ]right)
    |(?:I[ ]need[ ]to|let[ ]me)[ ]correct[ ](?:that|myself|something)
    )(?:[ ](?:earlier|before|there|above|yesterday))?(?:\W+sorry)?\W*""",
    re.IGNORECASE | re.VERBOSE,
)
_CORRECTION_TITLE = re.compile(
    r"\b(?:corrections?|errat(?:um|a)|corrigend(?:um|a))\b(?! (?:factor|facilit|offic))", re.I
)
_ADMISSION = re.compile(r"\b(?:contained|made) (?:an error|a mistake)\W*$", re.IGNORECASE)
_COURTESY = re.compile(
    rf"""(?:{any_of(GREETINGS)}(?:[ ][\w.]+){{0,3}}[,.!]*$(?<![a-z]{{2}}\.)
    |(?:hi|hello|hey|dear)(?:[ ][\w.]+){{0,2}}\W*$
    |(?:many[ ])?(?:thanks|thank[ ]you)(?![ ]to[ ](?!every|all|you))[^,;:]*$|good[ ]luck\b
    |(?:(?:I|we)(?:[ ]am|[ ]are|['’]m|['’]re)?[ ])?(?:sorry|apologies|apologi[sz]e)
     [ ](?:for|about|to|I[ ]missed)\b[^,;:]*$
    |(?:I[ ])?hope[ ](?:you|this|that|all)\b|(?:nice|good|great|lovely)[ ]to[ ](?:meet|see|hear|talk)\b|see[ ]you\b
    |(?:I(?:[ ]am|['’]m)?[ ])?look(?:ing)?[ ]forward\b|sent[ ]from[ ]my\b|have[ ]a[ ](?:nice|good|great|lovely)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_REQUEST = re.compile(
    r"""(?:please|pls|kindly|(?:can|could)[ ]you|let['’]?s|let[ ](?:me|us))\b
    |(?:action(?:[ ]item)?s?|to[ -]?do):|.*,[ ]please\W*$
    |(?:I|we)(?:['’]d|[ ]would)?[ ](?:like|want|need)[ ](?:you[ ]to|to[ ]know|(?:some[ ]|your[ ])?(?:help|advice))\b
    |I(?:[ ]was|[ ]am|['’]m)?[ ]wonder|you[ ](?:could|might|should)[ ](?:try|consider|want)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NO_LONGER = re.compile(r"no longer\b|not .*any ?more", re.IGNORECASE)
_QUESTION_MARK = re.compile(r"""[?？؟][?!\s"'”’)]*$""")
_TRAILING_QUESTION = re.compile(
    rf"((?:I|my)\b[^,?]{{6,}}?)(?:,| [-–—]) (?:so |but |and )?{any_of(QUESTION_WORDS | QUESTION_VERBS | {'any'})}\b"
    r"(?!n['’]t)(?=(?:\S* \S+){2}).*\?$",
    re.IGNORECASE,
)
_SLOPPY = re.compile(rf"(?<![\w(./-])(?:I(?=m|ve)|(?=[a-z])){any_of({*SLOPPY_SPELLINGS, 'm', 've'})}(?![\w)./-])")


def unframed(sentence: str) -> tuple[str, str]:
    """The opening cue ("Actually, "), and the sentence without it, a greeting or "Remember that"."""
    text = sentence[frame.end() :] if (frame := _FRAME.match(sentence)) else sentence
    if "remember" in sentence[: len(sentence) - len(text)].lower():
        text = text.rstrip("?") or text
    cue = match[0] if (match := _CUE.match(text)) else ""
    text = _ASIDE.sub("", text[len(cue) :])
    if claim := _TRAILING_QUESTION.match(text):
        text = claim[1] + "."
    return cue, text


def respelled(text: str) -> str:
    """Chat shorthand written out, so that "im" and "i" are parsed as the speaker."""
    return _SLOPPY.sub(lambda match: SLOPPY_SPELLINGS.get(match[0].lower(), match[0]), text)


def is_spoken(words: str) -> bool:
    """Whether the words before a colon are part of the sentence, and not a label."""
    return any(word in SENTENCE_WORDS or word in QUESTION_VERBS for word in words.lower().split())


def is_bare_correction(sentence: str) -> bool:
    return bool(_BARE_CORRECTION.fullmatch(sentence))


def titles_a_correction(heading: str) -> bool:
    return bool(_CORRECTION_TITLE.search(heading))


def admits_an_error(sentence: str) -> bool:
    return bool(_ADMISSION.search(sentence))


def has_question_mark(sentence: str) -> bool:
    mark = _QUESTION_MARK.search(sentence[-20:])
    # A question that is quoted at the end of a claim, such as a title, does not make it one.
    return mark is not None and (mark[0][-1] not in '"”' or sentence[0] in '"“')


def is_small_talk(parse: Parse) -> bool:
    words = [word for word in parse.words if any(character.isalnum() for character in word.text)]
    if all(word.lower in CHATTER and (word.index == 0 or word.text == "I" or word.text.islower()) for word in words):
        return True
    courtesy = _COURTESY.match(parse.text)
    return courtesy is not None and not (parse.is_clause and words[0].lower in ("morning", "good"))


def is_greeting(parse: Parse) -> bool:
    return parse.words[0].lower in GREETINGS | {"good"} or len(parse.words) <= SHORTEST_REMARK


def is_claim(parse: Parse, in_chat: bool) -> bool:
    if parse.opening_title and parse.text.endswith("."):
        return True
    if warns_against_a_source(parse.text) and not _is_question(parse):
        return True
    if is_small_talk(parse) or _is_question(parse) or _REQUEST.match(parse.text):
        return False
    return (in_chat and drops_subject(parse)) or not _is_order(parse)


def drops_subject(parse: Parse) -> bool:
    """Whether it reads as if "I" or "I am" had been left out: "Moved to Leeds", "Allergic to nuts"."""
    first = _first_word(parse)
    if parse.root.subject and parse.root.is_finite and parse.root.subject is not first:
        return False
    if first.lower in ("do", "ca") and len(parse.words) > first.index + 2:
        return first.lower == "ca" or parse.words[first.index + 2].lower in STATIVE_VERBS | {"eat", "drink", "drive"}
    if first.lower in STATIVE_VERBS:
        return not parse.is_clause or first.is_verb
    if first.is_verb:
        return first.tag in ("VBD", "VBN", "VBG")
    return (
        (first is parse.root and first.tag == "JJ")
        or parse.words[0].lower in STATE_ADVERBS
        or bool(_NO_LONGER.match(parse.text))
    )


def _first_word(parse: Parse) -> Word:
    skipped = ("RB", "UH", "CC", ",", "``")
    return next((word for word in parse.words if word.tag not in skipped and word.lower != "no"), parse.words[0])


def _is_question(parse: Parse) -> bool:
    if has_question_mark(parse.text):
        return True
    if len(parse.words) < 3 or parse.text.endswith("."):
        return False
    first, second, third = parse.words[:3]
    if first.lower in QUESTION_WORDS:
        return second.lower in {*QUESTION_VERBS, "'s", "many", "much"} or "," not in parse.text or third.tag == "MD"
    return first.lower in QUESTION_VERBS and (second.tag in ("PRP", "EX") or second.lower in ("the", "anyone", "my"))


def _is_order(parse: Parse) -> bool:
    root, first = parse.root, _first_word(parse)
    following = parse.after(first)
    if first.tag in ("DT", "PRP$") and "," not in parse.text:
        return False  # In "The correct figure is 4", a misread word must not cost the claim.
    if first.lower in NOUNLIKE_REQUESTS and following and following.lower in ("a", "an", "the", "me", "my", "all"):
        return True
    if root.tag not in ("VB", "VBP") or root.subject or any(word.lower != "do" for word in root.having("aux")):
        return False
    if root.lower in ("note", "remember") and (said := root.child("ccomp")) and said.subject:
        return False  # "After our visit, please note that the hall is closed."
    if root is first:
        return not (following and following.tag in ("VBZ", "VBD", "MD")) and parse.text.count(":") == 0
    return first.lower == "do" or parse.before(root) in (",", "please")
