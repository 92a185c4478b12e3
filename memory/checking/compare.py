"""Choosing what each new claim is compared with, and asking the judge. Nothing is written here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.db.models import Q

from language.assembly import Engine
from language.engine.protocols import Case, CaseJudge, Judgement, Statement, Verdict
from language.extracting.values import values_in
from language.judging.ahead import CANDIDATES_FORESEEN, JudgeAhead
from language.judging.odds import scale_odds
from language.judging.relatedness import share_only_names
from language.judging.retraction import is_retraction
from language.words import wording
from memory.checking.discredit import evidence_in_doubt, find_discredited
from memory.checking.findings import Clash, Findings
from memory.checking.merged import MergedNames
from memory.checking.order import are_unordered, by_lateness, in_order
from memory.checking.points import Pair, Points
from memory.checking.reworded import FormerWordings
from memory.checking.strangers import worth_judging
from memory.models import Claim, Dataset, Edge, Kind, Policy, State
from memory.models.end_users import shared_or_of
from memory.search.cache import index_of
from memory.search.index import Index

NEIGHBOURS = 5
CLOSENESS_FLOOR = 0.27
# A neighbour this much further than the nearest one is about something else.
CLOSENESS_SPREAD = 0.4
RETIRED_NEIGHBOURS = 2
RETIRED_FLOOR = 0.4
A_FEW = 4
# A document rarely contradicts itself, so the odds of a clash inside one are scaled by this.
SAME_DOCUMENT_ODDS = 0.15


class Comparison:
    """Keeps its judgements, so that a second run, after the dataset moved on, pays only for the new pairs.
    Its claims are all shared, or all of one end user, and meet only what that view holds."""

    def __init__(self, dataset: Dataset, engine: Engine, end_user: int | None) -> None:
        self._ahead = JudgeAhead(engine.judge) if isinstance(engine.judge, CaseJudge) else None
        self.dataset, self.engine = dataset, replace(engine, judge=self._ahead or engine.judge)
        self._unify = MergedNames(dataset, end_user).unify
        self.end_user = end_user
        self._judgements: dict[tuple[Statement, Statement], Judgement] = {}
        self._claims_of: dict[int, list[Claim]] = {}
        self._superseded: set[int] = set()
        self._calm: set[int] = set()  # Claims of facts that are alive and undisputed.
        self._close_in_batch: dict[int, list[Claim]] = {}

    def run(self, batch: Sequence[Claim]) -> list[Findings]:
        self._claims_of, self._calm = {}, set()
        vectors = self.engine.embedder.embed([claim.text for claim in batch])
        results = [Findings(claim, vector) for claim, vector in zip(batch, vectors, strict=True)]
        pending, points = self._neighbours(results), Points(self.dataset, self.end_user, self._load)
        if self._ahead:
            self._ahead.hear([self._case(found, pending, batch) for found in results])
        compared: set[tuple[int, int]] = set()
        self._pursue(pending, results, compared)
        witnesses = [(found, other) for found in results for other in points.alive_witnesses(found)]
        self._pursue(witnesses, results, compared)
        for found in results:
            if twin := found.twin:  # What stood in one row or sentence with it is no rival of its repeat.
                found.clashes = [clash for clash in found.clashes if not _stand_together(twin, found.other(clash))]
            found.discredits = find_discredited(self.dataset, self.engine, found, batch)
        points.weigh(results, self._ask)
        return results

    def _pursue(
        self, pending: list[tuple[Findings, Claim]], results: list[Findings], compared: set[tuple[int, int]]
    ) -> None:
        """Judge these pairs, and those that their verdicts lead to."""
        while pending := [(found, other) for found, other in pending if (found.claim.pk, other.pk) not in compared]:
            pending = list({(found.claim.pk, other.pk): (found, other) for found, other in pending}.values())
            compared |= {(found.claim.pk, other.pk) for found, other in pending}
            self._judge([(found, other) for found, other in pending if _are_comparable(found, other)])
            pending = [(found, other) for found in results for other in self._follow_up(found, results)]

    def _neighbours(self, results: list[Findings]) -> list[tuple[Findings, Claim]]:
        """Each claim with the stored facts, and the earlier claims of its batch, that are nearest to it."""
        former = FormerWordings(self.dataset, self.end_user)
        with index_of(self.dataset, self.end_user) as index:
            texts, vectors = [found.claim.text for found in results], [found.vector for found in results]
            stored = list(
                zip(
                    (index.worded_as(text, self.end_user) | former.worded_as(text) for text in texts),
                    index.nearest_each(texts, vectors, [State.ALIVE], 2 * NEIGHBOURS),
                    index.nearest_each(texts, vectors, [State.SUPERSEDED], RETIRED_NEIGHBOURS),
                    strict=True,
                )
            )
        self._load(pk for same, alive, retired in stored for pk in (*same, *dict(alive + retired)))
        repeated = {pk for same, _, _ in stored for pk in same}
        self._superseded = {pk for _, _, retired in stored for pk, _ in retired} - repeated
        batch, pairs = Index(), []
        for row, (found, (same, alive, retired)) in enumerate(zip(results, stored, strict=True)):
            claim = found.claim
            twins = [self._claims_of[pk][-1] for pk in sorted(same) if self._claims_of[pk]]
            twins += [results[earlier].claim for earlier in sorted(batch.worded_as(claim.text))]
            found.twin = claim if claim.fact_id else next(iter(twins), None)
            in_batch = batch.nearest(claim.text, found.vector, [State.ALIVE], row)
            near = [(results[earlier].claim, closeness) for earlier, closeness in in_batch]
            self._close_in_batch[claim.pk] = [other for other, closeness in near if closeness >= CLOSENESS_FLOOR]
            batch.put(row, claim.text, found.vector, State.ALIVE)
            if not claim.fact_id and same & dict(alive).keys():
                alive = []  # The fact that it repeats has met these neighbours. Only its rivals are left.
            near += [(other, closeness) for pk, closeness in alive for other in self._latest(pk, claim)]
            near = sorted((pair for pair in near if _are_comparable(found, pair[0])), key=lambda pair: -pair[1])
            floor = max(CLOSENESS_FLOOR, near[0][1] - CLOSENESS_SPREAD) if near else 1
            close = [other for other, closeness in near[:NEIGHBOURS] if closeness >= floor]
            if self._ahead:  # The judge reads any language, but the embedder may not, so its floor means little.
                foreign = [other for other, _ in near if not (claim.english and other.english)]
                pairs += [(found, other) for other in foreign[: 2 * NEIGHBOURS]]
            # A superseded fact can be repeated in other words, and can itself replace something older still.
            past = [pk for pk, closeness in retired if closeness >= RETIRED_FLOOR]
            for others in (close, [other for pk in past for other in self._latest(pk, claim)]):
                pairs += [(found, other) for other in worth_judging(claim, others, self._unify, self._calm)]
        return pairs

    def _follow_up(self, found: Findings, results: list[Findings]) -> list[Claim]:
        """What the verdicts so far make it necessary to compare as well."""
        claim, more = found.claim, []
        if found.twin and found.twin.fact_id:
            more += self._sides(found.twin.fact_id, claim)[-A_FEW:]
        for clash in found.clashes:
            other = found.other(clash)
            if clash.later is claim and clash.replaces(self.dataset):
                more += self._close_in_batch[claim.pk]
                more += self._sides(other.fact_id, claim) if other.fact_id else []
                # One in this batch is in no conflict yet, but may have met something later than both.
                met = (each.later for theirs in results if theirs.claim is other for each in theirs.clashes)
                more += [each for each in met if each.fact_id and each.may_follow(claim)]
            elif other.fact_id and not clash.replaces(self.dataset):
                # The word of change may be in another of that fact's claims.
                later = [each for each in self._standing(other.fact_id, claim) if each.may_follow(claim)]
                more += list({wording(each.text): each for each in later}.values())[:A_FEW]
        return more

    def _case(self, found: Findings, neighbours: list[tuple[Findings, Claim]], batch: Sequence[Claim]) -> Case:
        """The claim with its neighbours, and with whatever `_follow_up` could come to ask for."""
        claim = found.claim
        near = [other for each, other in neighbours if each is found]
        others = [*near, *self._close_in_batch[claim.pk]]
        for fact in dict.fromkeys(each.fact_id for each in (found.twin, *near) if each and each.fact_id):
            others += self._sides(fact, claim)[::-1]
        for fact in dict.fromkeys(each.fact_id for each in others if each.fact_id):
            others += [each for each in self._standing(fact, claim) if each.may_follow(claim)]
        others = [other for other in dict.fromkeys(others) if _are_comparable(found, other)][:CANDIDATES_FORESEEN]
        return Case(
            self._unify(_statement(claim)),
            earlier=tuple(self._unify(_statement(other)) for other in others if claim.may_follow(other)),
            later=tuple(self._unify(_statement(other)) for other in others if other.may_follow(claim)),
            documents=evidence_in_doubt(self.dataset, found, batch),
        )

    def _ask(self, pairs: list[Pair]) -> list[Judgement]:
        return self._ask_as_given([in_order(*pair) for pair in pairs])

    def _ask_as_given(self, pairs: list[Pair]) -> list[Judgement]:
        keys = [self._as_shown(*pair) for pair in pairs]
        new = [key for key in dict.fromkeys(keys) if key not in self._judgements]
        self._judgements.update(zip(new, self.engine.judge.compare(new), strict=True))
        return [self._judgements[key] for key in keys]

    def _as_shown(self, earlier: Claim, later: Claim) -> tuple[Statement, Statement]:
        return self._unify(_statement(earlier)), self._unify(_statement(later))

    def _judge(self, pairs: list[tuple[Findings, Claim]]) -> None:
        ways = [in_order(other, found.claim) for found, other in pairs]
        judged = list(zip(pairs, ways, self._ask_as_given(ways), strict=True))
        clashing = (each for each in judged if each[2].verdict in (Verdict.CONFLICT, Verdict.UPDATE))
        turned = [(pair, (later, earlier)) for pair, (earlier, later), _ in clashing if are_unordered(earlier, later)]
        for (pair, way), judgement in zip(turned, self._ask_as_given([way for _, way in turned]), strict=True):
            judged += [(pair, way, judgement)] if judgement.verdict == Verdict.UPDATE else []
        for (found, other), (earlier, later), judgement in judged:
            if judgement.verdict == Verdict.SAME and judgement.confidence >= self.dataset.effect_threshold:
                is_alike = other.document.end_user_id == self.end_user  # Private and shared facts never merge.
                found.twin = found.twin or (other if is_alike else None)
            elif judgement.verdict in (Verdict.CONFLICT, Verdict.UPDATE):
                if earlier.document_id == later.document_id and not later.about_speaker:
                    judgement = replace(judgement, confidence=scale_odds(judgement.confidence, SAME_DOCUMENT_ODDS))
                if self._is_far_fetched(*self._as_shown(earlier, later), judgement):
                    judgement = replace(judgement, confidence=min(judgement.confidence, self.dataset.suspicion))
                # A clash with what was already history matters only if that fact returns, and it is judged again then.
                history = other is earlier and other.fact_id in self._superseded
                if judgement.confidence >= self.dataset.suspect_threshold and not history:
                    found.clashes.append(Clash(earlier, later, judgement))

    def _is_far_fetched(self, earlier: Statement, later: Statement, judgement: Judgement) -> bool:
        """The local judge can take any change to a subject for an update of any fact about it."""
        says_so = judgement.verdict == Verdict.UPDATE
        would_retire = (says_so or self.dataset.policy == Policy.LATEST) and not self._ahead
        return would_retire and share_only_names(self.engine.embedder, earlier, later, says_so=says_so)

    def _sides(self, fact: int, claim: Claim) -> list[Claim]:
        """The latest claim of each alive fact that shares a conflict with this one, oldest first."""
        clashes = Edge.objects.filter(shared_or_of(self.end_user), kind=Edge.Kind.CONTRADICTS)
        clashes = clashes.exclude(status=Edge.Status.VOID)
        conflicts = clashes.filter(Q(source=fact) | Q(target=fact)).values("conflict")
        ends = clashes.filter(conflict__in=conflicts).values_list("source", "source__state", "target", "target__state")
        sides = {pk for row in ends for pk, state in (row[:2], row[2:]) if state == State.ALIVE and pk != fact}
        self._load(sides)
        return sorted((each for pk in sides for each in self._latest(pk, claim)), key=lambda each: each.order)

    def _load(self, facts: Iterable[int]) -> dict[int, list[Claim]]:
        facts = set(facts)
        if wanted := facts - self._claims_of.keys():
            self._read(wanted)
        return {pk: self._claims_of[pk] for pk in facts}

    def _read(self, wanted: set[int]) -> None:
        loaded = defaultdict(list)
        claims = Claim.objects.filter(fact__in=wanted, fact__kind=Kind.FACT).with_surroundings()
        for claim in claims.annotate(is_calm=Q(fact__state=State.ALIVE, fact__disputed=False)):
            loaded[claim.fact_id].append(claim)
            if claim.is_calm:
                self._calm.add(claim.pk)
        self._claims_of.update({pk: by_lateness(loaded[pk]) for pk in wanted})

    def _standing(self, fact: int, new: Claim) -> list[Claim]:
        self._load([fact])
        claims = self._claims_of[fact]
        return [each for each in claims if each.document.stands and not each.document.is_version_of(new.document)]

    def _latest(self, fact: int, new: Claim) -> list[Claim]:
        return self._standing(fact, new)[-1:]


def _are_comparable(found: Findings, other: Claim) -> bool:
    claim, twin = found.claim, found.twin
    if twin and (other.pk == twin.pk or (other.fact_id and other.fact_id == twin.fact_id)):
        return False
    if _stand_together(claim, other):
        return False
    if other.document_id == claim.document_id and is_retraction(claim.text) and not values_in(claim.text):
        return claim.about_speaker  # "The figure was a typo" is about another document, not the correction above it.
    return claim.document.stands and other.document.stands and not other.document.is_version_of(claim.document)


def _stand_together(a: Claim, b: Claim) -> bool:
    """Two halves of one sentence, or two cells of one row."""
    return (a.document_id, a.start) == (b.document_id, b.start)


def _statement(claim: Claim) -> Statement:
    return claim.statement.unplaced
