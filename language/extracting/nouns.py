"""Nouns that tell what sort of thing a name or a phrase stands for."""

from enum import StrEnum

from language.extracting.wordlist import wordlist


class Sort(StrEnum):
    PERSON = "person"
    ORGANISATION = "organisation"
    PROJECT = "project"
    BUILDING = "building"
    PLACE = "place"
    THING = "thing"
    UNKNOWN = "unknown"  # "Ferrant Oakes" may be a person or a firm.


ROLES = wordlist(
    """ceo cfo cto coo cio ciso cmo vp md president chair chairman chairwoman director manager officer executive lead
    leader head chief secretary treasurer founder owner sponsor captain coach minister mayor governor senator editor
    engineer analyst accountant auditor architect supervisor coordinator administrator spokesman spokeswoman
    spokesperson deputy successor principal dean landlord tenant supplier contractor consultant counsel controller"""
)
ROLE_MODIFIERS = wordlist(
    "vice prime senior junior acting interim managing general financial operating technical former"
)
RELATIVES = {
    **dict.fromkeys(wordlist("sister mother mum mom wife daughter aunt niece grandmother grandma girlfriend"), "she"),
    **dict.fromkeys(wordlist("brother father dad husband son uncle nephew grandfather grandpa boyfriend"), "he"),
    **dict.fromkeys(wordlist("friend partner colleague boss cousin neighbour neighbor child baby flatmate"), ""),
    **dict.fromkeys(wordlist("doctor dentist teacher nurse patient man woman person dog cat puppy horse"), ""),
}
# "The company" may stand for any organisation. "The bank" needs one that was called a bank.
DESCRIPTIONS = {
    **dict.fromkeys(wordlist("company firm business organisation organization corporation"), Sort.ORGANISATION),
    **dict.fromkeys(wordlist("project programme initiative"), Sort.PROJECT),
    **dict.fromkeys(wordlist("building property"), Sort.BUILDING),
    **dict.fromkeys(wordlist("city town village"), Sort.PLACE),
}
NAME_NOUNS = {
    **DESCRIPTIONS,
    **dict.fromkeys(wordlist("program operation"), Sort.PROJECT),
    **dict.fromkeys(
        wordlist(
            """house hall tower building court mill theatre theater stadium hotel bridge castle cathedral church
            station warehouse depot"""
        ),
        Sort.BUILDING,
    ),
    **dict.fromkeys(wordlist("country lake river mount street road avenue island county valley bay"), Sort.PLACE),
    **dict.fromkeys(
        wordlist(
            """ltd limited inc llc llp plc corp co gmbh ag group holdings partners associates bank university college
            school council trust foundation institute agency pharma labs &"""
        ),
        Sort.ORGANISATION,
    ),
}
# With a number or a letter these make a name even in lower case: "room 12".
NUMBERED_THINGS = wordlist(
    """room block unit building floor gate line route flight invoice order ticket contract case claim policy phase stage
    zone ward bay dock platform terminal site lot plot batch server rack pump tank kiln plant version release model"""
)
# Words for a document or a part of one, which say nothing of what it is about.
DOCUMENT_WORDS = wordlist(
    """notes note minutes meeting report memo memorandum summary overview background introduction conclusion
    conclusions details detail update updates weekly monthly daily quarterly annual review agenda abstract charter
    kickoff kick-off status press release news newsletter announcement notice appendix draft final re fw fwd profile
    briefing brief steering workshop visit call interview general other misc miscellaneous key facts findings
    highlights discussion decisions actions next steps items points information info about correction corrections
    clarification clarifications erratum errata faq contents comments results log record postmortem inspection
    survey syllabus sheet table page section chapter data list hello question quick this week check
    resolved agreed aob"""
)
