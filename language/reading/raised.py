"""Superscripts. Run together with what it follows, 10⁶ would read as 106."""

_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")


def raised(text: str) -> str:
    return text.translate(_RAISED)
