"""The demo: five walkthroughs, each a dataset that is filled by the ordinary path with nothing judged beforehand."""

from collections.abc import Collection

from django.contrib.auth.models import User

from operations.demo.walkthrough import Walkthrough, stories


def load_demo(user: User, only: Collection[str] = ()) -> list[str]:
    """Starts the walkthroughs of which the user has no copy, and returns the names of their datasets."""
    wanted = [story for name, story in stories().items() if not only or name in only]
    return [Walkthrough.start(story, user).dataset.name for story in wanted if not Walkthrough.find(story, user)]
