import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_bantu import Chain, HfBantuError, Plan, Roles, Train
from hf_bantu.languages import Direction
from hf_bantu.plan.recipes import find_recipe
from hf_bantu.runner.stages.budget import share_budget

THESIS = ("en-zu", "en-xh", "xh-zu", "en-sn")


def plan_for(name, pairs=THESIS, pair="en-zu", **roles):
    directions = [Direction.parse(each) for each in pairs]
    sizes = {each: 100 for direction in directions for each in (direction, direction.reversed())}
    return find_recipe(name).plan(Roles(Direction.parse(pair), sizes, **roles), sizes)


def stages(plan):
    return [" ".join(map(str, stage.directions)) for stage in plan.trainings]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("baseline", ["en-zu"]),
        ("multilingual_a", ["en-zu en-xh xh-zu"]),
        ("multilingual_b", ["en-zu en-sn"]),
        ("multilingual_c", ["en-zu en-xh"]),
        ("transfer_related", ["en-xh", "en-zu"]),
        ("transfer_distant", ["en-sn", "en-zu"]),
        ("zero_shot", ["en-xh xh-zu"]),
        ("pivot", ["en-xh", "xh-zu"]),
        ("recommended", ["en-zu", "en-zu en-xh xh-zu", "en-zu"]),
    ],
)
def test_each_protocol_trains_on_what_it_names(name, expected):
    plan = plan_for(name)
    assert stages(plan) == expected
    assert next(iter(plan.routes(Direction("en", "zu")))) == ("en", "zu")


def test_roles_follow_kinship_for_other_languages():
    pairs = ("en-st", "en-tn", "en-zu", "en-fr")
    assert stages(plan_for("multilingual_c", pairs, "en-st")) == ["en-st en-tn"]
    assert stages(plan_for("multilingual_b", pairs, "en-st")) == ["en-st en-zu"]
    assert stages(plan_for("multilingual_c", pairs, "en-st", related="isiZulu")) == ["en-st en-zu"]


def test_recommended_uses_whatever_exists():
    assert stages(plan_for("recommended", ["en-zu", "en-sn"]))[1:] == ["en-zu"]
    assert stages(plan_for("recommended", ["en-zu", "en-xh", "ss-zu"]))[1] == "en-zu ss-zu en-xh"
    assert stages(plan_for("recommended", ["en-zu"], both_ways=True)) == ["en-zu", "zu-en", "en-zu zu-en"]


@pytest.mark.parametrize(
    ("name", "pairs", "roles", "message"),
    [
        ("multilingual_a", ["en-zu", "en-xh"], {}, r"needs en-zu, en-xh, xh-zu; missing: xh-zu.*en-xh \(100"),
        ("multilingual_a", ["en-zu"], {}, r"multilingual_a needs.*related.*en-zu \(100 pairs\)"),
        ("multilingual_c", ["en-zu", "en-sn"], {}, r"related.*en-sn \(100 pairs\).*--related"),
        ("multilingual_b", ["en-zu", "en-xh"], {}, "distant.*--distant"),
        ("multilingual_c", THESIS, {"related": "zu"}, "must differ"),
        ("baseline", THESIS, {"both_ways": True}, "recommended"),
        ("multilingual", THESIS, {}, "no recipe multilingual.*multilingual_a"),
    ],
)
def test_what_cannot_be_served_is_refused(name, pairs, roles, message):
    with pytest.raises(HfBantuError, match=message):
        plan_for(name, pairs, **roles)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Train("en-zu"), r"\(source, target\)"),
        (lambda: Plan([Train(("en", "zu"), start_from=Train(("en", "xh")))]), "does not list before"),
        (lambda: Chain([Train(("en", "xh")), Train(("sn", "zu"))]), "en-xh, sn-zu"),
        (lambda: Plan(Train(("en", "zu"))), "takes a list"),
    ],
)
def test_a_malformed_plan_is_refused(make, message):
    with pytest.raises(HfBantuError, match=message):
        make()


@given(shares=st.lists(st.floats(0.01, 100), min_size=1, max_size=5), steps=st.integers(5, 10**6))
def test_stages_share_exactly_the_steps_given(shares, steps):
    plan = Plan([Train(("en", "zu"), share=share) for share in shares])
    given_steps = [
        budget.steps for budget in share_budget(plan.trainings, steps=steps, minutes=None, scored=1).values()
    ]
    assert sum(given_steps) == steps and min(given_steps) >= 1
