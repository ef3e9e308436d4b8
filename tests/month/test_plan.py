"""The seed draws the month."""

import pytest

from bench.month.plan import CONDUCTS, DEEDS, OUTAGES, TWISTS, plan_of
from bench.month.project import CONTENTS


def requests_of(seed):
    return [request for day in plan_of("month", seed).days for request in day.requests]


@pytest.mark.parametrize("seed", range(1, 6))
def test_each_month_has_every_kind_of_thing(seed):
    plan, requests = plan_of("month", seed), requests_of(seed)
    assert len(plan.on_the_release + plan.days) == 30
    assert {each.twist for each in requests} >= set(TWISTS)
    assert {each.conduct for each in requests} == set(CONDUCTS)
    assert {each.content for each in requests} == set(CONTENTS)
    assert {each for day in plan.days for each in day.happenings} == {*OUTAGES, *DEEDS}


def test_a_seed_always_draws_its_own_combinations():
    assert requests_of(1) == requests_of(1)
    assert len(set(requests_of(1)) & set(requests_of(2))) < 3
