"""Telling a document that is sent again from a new version, a change of mind or a new one. Nothing is written here."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

from django.db.models import Q

from language.words import terms
from memory.models import Claim, Document, Edge, Job, State
from memory.models.documents import CANCELLED
from memory.models.walks import where_in


class History:
    """What a job's documents could repeat or replace: the stored ones like them, and the job's own so far."""

    def __init__(self, job: Job, arriving: Sequence[Document]) -> None:
        self._job = job
        self._alike: dict[tuple[object, ...], list[Document]] = defaultdict(list)
        self._repeats: dict[str, int] = defaultdict(int)
        self._places: dict[int, int] = {}
        self._words = cache(lambda text: set(terms(text)))
        self.added: list[Document] = []
        stored = job.dataset.documents.filter(erased=False).defer("text", "metadata")
        stored = stored.annotate(is_cancelled=CANCELLED)
        found = where_in(stored, "digest", {each.digest for each in arriving})
        found += where_in(stored.exclude(external_id=""), "external_id", {each.external_id for each in arriving} - {""})
        for document in sorted(set(found), key=lambda each: each.pk):
            self._repeats[document.digest] = max(self._repeats[document.digest], document.repeat + 1)
            if not document.is_cancelled:
                self._alike[_identity(document)].append(document)

    def add(self, new: Document) -> None:
        new.repeat = self._repeats[new.digest]
        self._repeats[new.digest] += 1
        self._alike[_identity(new)].append(new)
        self._places[id(new)] = len(self.added)
        self.added.append(new)

    def first_version(self, new: Document) -> Document | None:
        return next(iter(self._alike[_identity(new)]), None) if new.external_id else None

    def is_outdated(self, new: Document) -> bool:
        """Whether a version that is dated later stands."""
        versions = self._alike[_identity(new)] if new.external_id else []
        return any(not each.removed and new.is_dated_before(each) for each in versions)

    def repeated_by(self, new: Document, *, is_outdated: bool = False) -> Document | None:
        """The document that this one merely repeats. To go back to an old version is to send a new one."""
        for known in reversed(self._alike[_identity(new)]):
            if known.digest == new.digest and (is_outdated or not known.replaced):
                return None if self._may_be_change_of_mind(known, new) else known
            if not (known.removed or is_outdated):
                break
        return None

    def replayed_by(self, call: Sequence[Document]) -> list[Document]:
        """The stored documents, if the call holds nothing else and has them in their order. It is then a retry, even
        if it goes through somebody's changes of mind or a document's versions, unless something has been superseded
        since all of it was sent."""
        replayed: list[Document] = []
        met = set()
        for new in reversed(call):
            alike = self._alike[_identity(new)]
            earlier = (each for each in reversed(alike) if not replayed or each.pk < replayed[-1].pk)
            known = next((each for each in earlier if each.digest == new.digest), None)
            is_last_version = new.external_id and _identity(new) not in met
            if known is None or (is_last_version and known is not self.repeated_by(new)):
                return []
            met.add(_identity(new))
            replayed.append(known)
        replayed.reverse()
        return replayed if len(call) > 1 and not self._is_overtaken(call, replayed) else []

    def _is_overtaken(self, call: Sequence[Document], replayed: Sequence[Document]) -> bool:
        undated = [(new, known) for new, known in zip(call, replayed, strict=True) if _is_said_now(new)]
        if are_superseded([known for _, known in undated], since=replayed[-1]):
            return True
        # Long jobs take turns, so a bulk load that is run again could not be told for a retry later on.
        waiting = [] if self._job.is_long else self._waiting_since(replayed[-1])
        return any(self._may_bear_on(new, each) for new, _ in undated for each in waiting)

    def _may_be_change_of_mind(self, known: Document, new: Document) -> bool:
        if not _is_said_now(new):
            return False
        if known.pk is None:
            since = self.added[self._places[id(known)] + 1 :]
        elif (known.withdrawn and known.speaker) or are_superseded([known], since=known):
            return True
        else:
            since = [*self._waiting_since(known), *self.added]
        # What was said in between is not checked yet, and may turn out to supersede it.
        return any(self._may_bear_on(new, each) for each in since)

    def _waiting_since(self, known: Document) -> list[Document]:
        """The later documents that have not been judged against it. A call that waits overtakes those that do not, and
        a failed job may yet be retried. Where the known one's failed too, this call is that retry."""
        state = self._states.get(known.job_id)
        if state in Job.UNFINISHED:
            return [each for each in self._recent if each.pk > known.pk]
        later = (each for each in self._unchecked if each.pk > known.pk)
        return [each for each in later if self._states.get(each.job_id) != state]

    def _may_bear_on(self, new: Document, other: Document) -> bool:
        if other.end_user_id != new.end_user_id:
            return False
        is_own = bool(new.speaker) and new.speaker == other.speaker
        return is_own or not self._words(new.text).isdisjoint(self._words(other.text))

    @cached_property
    def _states(self) -> dict[int, str]:
        """Of the jobs that may still have documents to check."""
        jobs = self._job.dataset.jobs.filter(state__in=(*Job.UNFINISHED, Job.State.FAILED))
        return dict(jobs.values_list("pk", "state"))

    @cached_property
    def _unchecked(self) -> list[Document]:
        return where_in(Document.objects.filter(file=None), "job", self._states)

    @cached_property
    def _recent(self) -> list[Document]:
        """Since the first that is still under way."""
        first = min((each.pk for each in self._unchecked if self._states[each.job_id] in Job.UNFINISHED), default=None)
        return list(self._job.dataset.documents.filter(pk__gt=first, file=None, withdrawn=False)) if first else []


def _identity(document: Document) -> tuple[object, ...]:
    return *document.owners, document.external_id, "" if document.external_id else document.digest


def _is_said_now(new: Document) -> bool:
    return not (new.observed_at or new.external_id)


def are_superseded(known: Sequence[Document], *, since: Document) -> bool:
    """Whether any is, by a later document or by a decision. One that corrects itself, or that lost as it arrived, is
    only retried."""
    superseded = Claim.objects.filter(document__in=known, fact__state=State.SUPERSEDED).values("fact")
    edges = Edge.objects.filter(kind=Edge.Kind.SUPERSEDES, status=Edge.Status.ACTIVE, target__in=superseded)
    return edges.filter(Q(claim=None) | Q(claim__document__gt=since.pk)).exists()
