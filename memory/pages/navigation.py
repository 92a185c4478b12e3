"""The pages of a dataset, and who may open each."""

from dataclasses import dataclass

from django.urls import NoReverseMatch, reverse

from memory.models import Role

# In the order of the nav. A page's word is also its URL's name, its last path segment and its template.
PAGES = {
    "chat": Role.READER,
    "graph": Role.READER,
    "review": Role.ANALYST,
    "audit": Role.ANALYST,
    "corrections": Role.ANALYST,
    "investigations": Role.ANALYST,
    "scoreboard": Role.ANALYST,
    "changes": Role.ANALYST,
    "dial": Role.READER,
}


@dataclass(frozen=True)
class Link:
    word: str
    url: str


def links_for(name: str, role: Role) -> list[Link]:
    links = []
    for word, needed in PAGES.items():
        if role.includes(needed):
            try:
                links.append(Link(word, reverse(word, args=[name])))
            except NoReverseMatch:  # The app that serves it is not installed.
                continue
    return links
