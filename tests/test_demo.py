import pytest

from config.demo import load_demo
from memory.access.credentials import owner
from memory.models import Belief, Conflict


def test_the_demo_shows_the_walkthroughs_and_loads_once(transactional_db):
    assert len(load_demo(owner())) == 5
    assert load_demo(owner()) == []
    disputed = Conflict.objects.filter(status="open").values_list("dataset__name", flat=True)
    assert list(disputed) == ["demo-two-reports"] * 2
    rated = Belief.objects.filter(dataset__name="demo-feedback-dial").order_by("pk")
    assert [fact.weight for fact in rated] == pytest.approx([0.95] * 5 + [0.05] * 5)
    fallen = Belief.objects.filter(dataset__name="demo-evidence-falls").values_list("state", flat=True)
    assert {"refuted", "forgotten", "superseded"} <= set(fallen)
