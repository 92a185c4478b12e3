"""From a question to a reply. The reader proposes answers; the status is decided here."""

from collections.abc import Callable

from django.db.models import Count

from language.answering.question import Question
from language.extracting.values import values_in
from language.words import terms
from memory.actions.verdicts import suspect_conflict
from memory.checking.findings import Clash
from memory.engine import engine
from memory.models import Conflict, Job, Kind, Policy
from memory.recalling.chains import Chain, latest_of_equals, read_chains
from memory.recalling.disagreement import find_disagreement, find_other_answer, same_value
from memory.recalling.first_facts import SURE
from memory.recalling.investigations import answer_from_investigation
from memory.recalling.other_sources import answers_elsewhere
from memory.recalling.reply import SIDES_NAMED, RankedFact, Reply, points_of
from memory.recalling.retrieve import Hit, is_long, retrieve
from memory.recalling.stale_values import with_current_value
from memory.recalling.view import View
from memory.recalling.worded import Occasion, worded_reply
from memory.shapes import ConflictOut

TOP_K = 10
# (relevance, the chance that an answer then needs). A fact far from the question must convince the reader more.
ANSWERS = ((0.65, 0.22), (0.3, 0.4), (0, 0.6))
LEAST_RELEVANCE = 0.1  # Below this, the reader is only guessing which words look like an answer.
# No one fact answers a list question outright, so the reader is less sure of each.
ANSWERS_IN_A_LIST = 0.22
ECHOES_IN_A_LIST = 0.05  # Enough for a fact that also holds every word of the question.
SEVERAL, BESIDE_ECHOES = 3, 0.8
# A further answer stands beside the best one if it is this likely, and not much less likely than that one.
ALSO_ANSWERS = 0.5
ALSO_ANSWERS_WITHIN = 0.25
RIVALS = 0.45
SILENT = 0.1
PLAINLY_RELEVANT = 0.8
ENDS_A_CHAIN = 0.2


def recall(
    view: View,
    query: str,
    *,
    top_k: int = TOP_K,
    influence: float | None = None,
    only_context: bool = False,
    occasion: Occasion | None = None,
) -> Reply:
    influence = view.dataset.feedback_influence if influence is None else influence
    question = Question(query, engine().embedder.embed([query])[0])
    hits = retrieve(view, engine(), question, 2 * top_k, influence)
    reply = (
        Reply("unknown") if only_context else _answer(view, question, hits, top_k, influence, occasion or Occasion())
    )
    reply.context = _context(view, reply, hits, top_k, influence)
    if only_context and reply.context:
        reply.conflicts = view.conflicts([each.fact.id for each in reply.context if each.fact.disputed])
        reply.status = "conflict" if reply.conflicts else "answered"
    jobs = dict(view.dataset.jobs.exclude(state=Job.State.DONE).values_list("state").annotate(Count("pk")))
    reply.pending_checks = sum(jobs.get(state, 0) for state in Job.UNFINISHED)
    reply.failed_checks = jobs.get(Job.State.FAILED, 0)
    return reply


def _answer(view: View, question: Question, hits: list[Hit], top_k: int, influence: float, occasion: Occasion) -> Reply:
    if settled := answer_from_investigation(view, engine(), question):
        return settled
    if answerer := engine().answerer:
        ranked = [hit.fact for hit in sorted(hits, key=lambda hit: -hit.rank(influence))]
        return worded_reply(view, answerer, question, ranked, occasion)
    chains = read_chains(view, engine(), question, hits)
    answers = _apart_from_disputes(view, question, _choose(view, question, chains, influence))
    if not answers:
        return Reply("unknown")
    cited = {fact.id for chain in answers[:top_k] for fact in chain.facts}
    conflicts = view.conflicts({fact.id for chain in answers for fact in chain.facts if fact.disputed})
    if not conflicts and not question.asks_for_a_list:
        rivals = [chain for chain in chains if _may_dispute(question, chain) and chain not in answers]
        conflicts = _unrecorded_conflicts(view, question, answers + rivals)
        conflicts = conflicts or _conflicts_with_pages(view, question, hits, max(answers, key=_merit))
    history = view.history(cited)
    answers = [with_current_value(engine(), question, chain, history) for chain in answers]
    if conflicts:
        sides = {side.id for conflict in conflicts for side in conflict.facts}
        rest = [chain for chain in answers if question.asks_for_a_list and chain.last.id not in sides]
        return Reply("conflict", None, points_of(rest[:top_k], history), conflicts, history=history)
    shown = (answers if question.asks_for_a_list else _distinct(answers))[:top_k]
    values = [chain.reading.value for chain in (_distinct(shown) if question.asks_for_a_list else shown[:1])]
    return Reply("answered", ", ".join(values) or None, points_of(shown, history), history=history)


def _choose(view: View, question: Question, chains: list[Chain], influence: float) -> list[Chain]:
    """The chains that answer, in order of rank."""
    chains = [chain for chain in chains if chain.relevance >= LEAST_RELEVANCE]
    answers = _listed(question, chains) if question.asks_for_a_list else list(filter(_convinces, chains))
    # A sure first step shows that the question is understood, so its best ending needs less to count.
    answers = answers or [
        chain for chain in chains if len(chain.facts) > 1 and chain.footing >= SURE and chain.chance >= ENDS_A_CHAIN
    ]
    if question.asks_whether and chains and chains[0].last.disputed and chains[0].relevance >= PLAINLY_RELEVANT:
        answers = answers or chains[:1]  # Neither side of a dispute settles a yes or no, but the dispute is the reply.
    older: list[Chain] = []
    if view.dataset.policy == Policy.LATEST:
        latest = latest_of_equals(answers)
        answers, older = latest, [chain for chain in answers if chain not in latest and len(chain.facts) == 1]
    if not answers:
        return []
    best = max(answers, key=_merit)
    bar = 0 if question.asks_for_a_list else max(ALSO_ANSWERS, best.chance - ALSO_ANSWERS_WITHIN)
    answers = [
        chain for chain in answers if chain is best or (chain.chance >= bar and len(chain.facts) == len(best.facts))
    ]
    return sorted(answers, key=lambda chain: -Hit(chain.last, _merit(chain)).rank(influence)) + older


def _apart_from_disputes(view: View, question: Question, answers: list[Chain]) -> list[Chain]:
    """A sentence can be in dispute for one thing that it says, and be asked about another. If an undisputed fact gives
    the same answer, and the other sides give none, the dispute is beside the point."""
    calm = [chain for chain in answers if not any(fact.disputed for fact in chain.facts)]
    if not calm or calm == answers or question.asks_whether or len(_distinct(answers)) > 1:
        return answers
    answering = {fact.id for chain in answers for fact in chain.facts}
    others = [side.text for each in view.conflicts(answering) for side in each.facts if side.id not in answering]
    readings = engine().reader.read(question.text, others[:SIDES_NAMED])
    return calm if others and all(each.answers + each.leads < SILENT for each in readings) else answers


def _may_dispute(question: Question, chain: Chain) -> bool:
    """A weaker answer counts if the reader had reason to be unsure, or if it has a word for what was asked."""
    asked = question.wanted - set(terms(" ".join(question.names)))
    return chain.chance >= RIVALS and (is_long(chain.last) or not asked.isdisjoint(terms(chain.last.text)))


def _convinces(chain: Chain) -> bool:
    return chain.chance >= next(floor for relevance, floor in ANSWERS if chain.relevance >= relevance)


def _listed(question: Question, chains: list[Chain]) -> list[Chain]:
    echoes = [chain for chain in chains if len(chain.facts) == 1 and question.is_echoed_by(chain.last.text)]
    # Where several facts name the very kind that is asked for, one that does not is probably of another kind.
    is_named_kind = len(echoes) >= SEVERAL and len(question.wanted) > 1
    floor = BESIDE_ECHOES if is_named_kind else ANSWERS_IN_A_LIST
    listed = [chain for chain in chains if chain.chance >= (ECHOES_IN_A_LIST if chain in echoes else floor)]
    # The rows of a table say the same of different things, so if one belongs on the list, all do.
    said = {(chain.last.relation, chain.last.object) for chain in listed if chain.reading.value in chain.last.subject}
    rows = [chain for chain in chains if chain.last.object and (chain.last.relation, chain.last.object) in said]
    return listed + [chain for chain in rows if chain not in listed and chain.chance >= ECHOES_IN_A_LIST]


def _merit(chain: Chain) -> float:
    return (chain.chance + chain.relevance) / 2


def _distinct(answers: list[Chain]) -> list[Chain]:
    kept: list[Chain] = []
    for chain in answers:
        twin = next((at for at, other in enumerate(kept) if same_value(chain.reading.value, other.reading.value)), None)
        if twin is None:
            kept.append(chain)
        elif _is_vague(kept[twin]) and not _is_vague(chain):
            kept[twin] = chain
    return kept


def _is_vague(chain: Chain) -> bool:
    """As in "more than 40"."""
    return any(value.bound and value.text in chain.reading.value for value in values_in(chain.last.text))


def _unrecorded_conflicts(view: View, question: Question, answers: list[Chain]) -> list[ConflictOut]:
    if len(_distinct(answers)) < 2 or view.dataset.policy == Policy.LATEST:
        return []
    return _suspected(view, answers, lambda: find_disagreement(view.dataset, engine(), question.text, answers))


def _conflicts_with_pages(view: View, question: Question, hits: list[Hit], best: Chain) -> list[ConflictOut]:
    is_direct = len(best.facts) == 1 and best.last.kind == Kind.FACT
    if not is_direct or question.asks_whether or view.dataset.policy == Policy.LATEST:
        return []
    others = answers_elsewhere(view, engine(), question, hits, best)
    others = [chain for chain in others if not same_value(chain.reading.value, best.reading.value)]
    return _suspected(view, [best, *others], lambda: find_other_answer(view.dataset, best, others)) if others else []


def _suspected(view: View, answers: list[Chain], find: Callable[[], Clash | None]) -> list[ConflictOut]:
    """A suspected conflict between two of the answers, queued now if nobody had noticed it."""
    facts = {chain.last.id for chain in answers}

    def queued() -> list[ConflictOut]:
        found = view.conflicts(facts, Conflict.Status.SUSPECTED)
        return [conflict for conflict in found if {side.id for side in conflict.facts} <= facts]

    if (known := queued()) or not view.may_queue_suspicions:
        return known
    if clash := find():
        suspect_conflict(view.dataset, clash, engine().judge.name)
    return queued() if clash else []


def _context(view: View, reply: Reply, hits: list[Hit], top_k: int, influence: float) -> list[RankedFact]:
    """The best `top_k` by rank. The sides of their conflicts are added, so that no rating can hide one."""
    is_latest = view.dataset.policy == Policy.LATEST

    def order(hit: Hit) -> tuple[object, ...]:
        return round(hit.rank(influence), 6), hit.fact.importance, hit.fact.lateness if is_latest else ()

    best = sorted(hits, key=order, reverse=True)[:top_k]
    disputes = view.conflicts([hit.fact.id for hit in best if hit.fact.disputed])
    hops = [fact for point in reply.points if len(point.facts) > 1 or reply.layout for fact in point.facts]
    relevance = {hit.fact.id: hit.relevance for hit in hits}
    extra = [*hops, *(side for conflict in (*disputes, *reply.conflicts) for side in conflict.facts)]
    chosen = {hit.fact.id: hit for hit in (*best, *(Hit(fact, relevance.get(fact.id, 0)) for fact in extra))}
    ranked = sorted(chosen.values(), key=order, reverse=True)
    return [RankedFact(hit.fact, hit.relevance, hit.rank(influence)) for hit in ranked]
