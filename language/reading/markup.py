"""The blocks of a text as it was typed: Markdown, plain notes, an email with its history, or a chat."""

from copy import copy
from itertools import zip_longest

from language.blocks import Block
from language.reading.front_matter import read_front_matter
from language.reading.layout import TITLE, Outline
from language.reading.lines import Voice, lines_of
from language.reading.prose import blocks_in
from language.reading.quotations import voices_in
from language.reading.transcripts import messages_in


def blocks_of(text: str, *, is_whole: bool = True) -> list[Block]:
    """In the text's order. One that is not whole, such as a message's, has no title or headers of its own."""
    outline, lines = Outline(), lines_of(text)
    blocks, lines = read_front_matter(text, lines, outline) if is_whole else ([], lines)
    voices = [
        voice
        for at, message in enumerate(messages_in(lines))
        for voice in voices_in(message, opens_text=is_whole and not at)
        if any(line.text for line in voice.lines)
    ]
    for voice, following in zip_longest(voices, voices[1:]):
        is_own = not (voice.is_quoted or voice.is_message)
        if voice.subject and is_own:
            outline.open(voice.subject, TITLE)
        blocks += blocks_in(
            voice,
            outline if is_own else copy(outline),  # The headings in a message or a quotation end with it.
            may_have_title=is_whole and is_own and not blocks,
            leads_on=bool(following and (following.is_message or (following.is_frame and not following.is_quoted))),
        )
    return blocks


def blocks_said(message: Voice) -> list[Block]:
    """For a message whose speaker and time are known."""
    voices = voices_in(message, opens_text=False)
    return [block for voice in voices for block in blocks_in(voice, Outline(), may_have_title=False, leads_on=False)]
