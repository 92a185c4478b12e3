"""Nouns that tell where a name starts and ends."""

from language.extracting.wordlist import wordlist

ROLES = wordlist(
    """ceo cfo cto coo cio ciso cmo vp md president chair chairman chairwoman director manager officer executive lead
    leader head chief secretary treasurer founder owner sponsor captain coach minister mayor governor senator editor
    engineer analyst accountant auditor architect supervisor coordinator administrator spokesman spokeswoman
    spokesperson deputy successor principal dean landlord tenant supplier contractor consultant counsel controller"""
)
ROLE_MODIFIERS = wordlist(
    "vice prime senior junior acting interim managing general financial operating technical former"
)
DESCRIPTIONS = wordlist(
    "company firm business organisation organization corporation project programme initiative city town village"
)
# With a number or a letter these make a name even in lower case: "room 12".
NUMBERED_THINGS = wordlist(
    """room block unit building floor gate line route flight invoice order ticket contract case claim policy phase stage
    zone ward bay dock platform terminal site lot plot batch server rack pump tank kiln plant version release model"""
)
