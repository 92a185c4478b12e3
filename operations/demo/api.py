"""The routes behind the home page's walkthroughs and a demo dataset's guide. They are not part of the public API."""

from typing import Any

from django.http import HttpRequest
from ninja import Router, Schema

from memory.access.roles import CREATE_DATASETS, has_role, require_may_create
from memory.api.common import DATASET, caller, dataset_for
from memory.errors import NotFoundError
from memory.models import Role
from operations.demo.steps import PageLink, Say
from operations.demo.walkthrough import Story, Walkthrough, stories

router = Router()


class NextStepOut(Schema):
    number: int
    label: str
    preview: str
    session_id: str | None
    role: Role
    allowed: bool


class WalkthroughOut(Schema):
    story: str
    title: str
    summary: str
    page: str
    steps: int
    may_start: bool
    dataset: str | None = None
    taken: int = 0
    outcome: str = ""
    link: PageLink | None = None
    next: NextStepOut | None = None


@router.get("/walkthroughs", response=list[WalkthroughOut], include_in_schema=False)
def list_walkthroughs(request: HttpRequest) -> list[WalkthroughOut]:
    return [_shown(request, story, Walkthrough.find(story, caller(request))) for story in stories().values()]


@router.post("/walkthroughs/{story}", response=WalkthroughOut, include_in_schema=False)
def start_walkthrough(request: HttpRequest, story: str) -> WalkthroughOut:
    require_may_create(caller(request))
    if story not in stories():
        raise NotFoundError("story", f"There is no such walkthrough. There are {', '.join(stories())}.")
    return _shown(request, stories()[story], Walkthrough.start(stories()[story], caller(request)))


@router.get(f"{DATASET}/walkthrough", response=WalkthroughOut | None, include_in_schema=False)
def get_walkthrough(request: HttpRequest, name: str) -> Any:
    """Null for a dataset that is not a demo."""
    walkthrough = Walkthrough.of(dataset_for(request, name, Role.READER), caller(request))
    return walkthrough and _shown(request, walkthrough.story, walkthrough)


@router.post(f"{DATASET}/walkthrough/steps/{{number}}", response=WalkthroughOut, include_in_schema=False)
def take_step(request: HttpRequest, name: str, number: int) -> WalkthroughOut:
    walkthrough = Walkthrough.of(dataset_for(request, name, Role.READER), caller(request))
    if walkthrough is None:
        raise NotFoundError("walkthrough", f"{name!r} is not a demo dataset.")
    walkthrough.take(number)
    return _shown(request, walkthrough.story, walkthrough)


def _shown(request: HttpRequest, story: Story, walkthrough: Walkthrough | None) -> WalkthroughOut:
    shown = WalkthroughOut(
        story=story.name,
        title=story.title,
        summary=story.summary,
        page=story.page,
        steps=len(story.steps),
        may_start=caller(request).has_perm(CREATE_DATASETS),
    )
    if walkthrough is None:
        return shown
    shown.dataset, shown.taken = walkthrough.dataset.name, walkthrough.taken()
    last = story.steps[shown.taken - 1] if shown.taken else story.opening
    shown.outcome, shown.link = last.outcome, last.link
    if shown.taken < len(story.steps):
        step = story.steps[shown.taken]
        shown.next = NextStepOut(
            number=shown.taken + 1,
            label=step.label,
            preview=step.preview,
            session_id=step.session if isinstance(step, Say) else None,
            role=step.role,
            allowed=has_role(walkthrough.dataset, walkthrough.user, step.role),
        )
    return shown
