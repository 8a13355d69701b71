"""The sample-size paragraph of a protocol or a paper."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from blindread import __version__
from blindread.simulation.planning.request import Expectations

if TYPE_CHECKING:
    from blindread.simulation.planning.planner import Plan


def paragraph(plan: "Plan") -> str:
    expected, design = plan.expected, plan.design
    each = expected.items_per_patient
    items = f", each with {each} items ({design.items:,} in all)," if each > 1 else ""
    arms = " in both arms" if expected.other_arm else ""
    chance = "over 99%" if plan.assurance >= 0.995 else f"{plan.assurance:.0%}"
    sentences = (
        f"We will include {design.patients:,} patients{items} to be read by "
        f"{design.readers} readers{arms}.",
        f"This gives a probability of {chance} that {goal_clause(plan)}.",
        f"We assumed {_listed(list(_assumed(expected)))}.",
        expected.source,
        f"The size was found with Blindread {__version__} by simulating {plan.simulated:,} studies "
        f"under a latent normal model (seed {plan.goal.seed}), with the patient as the unit and "
        f"the panel fixed; {plan.analysed} of them were given the planned analysis, to calibrate a "
        "large-sample approximation for the rest.",
        f"At {plan.goal.seconds_per_reading:g} seconds a reading, each reader will need about "
        f"{duration(design.hours_per_reader)}.",
    )
    return " ".join(filter(None, sentences))


def duration(hours: float) -> str:
    if hours >= 1:
        return f"{hours:,.1f} hours"
    return f"{60 * hours:.0f} minutes" if 60 * hours >= 1.5 else "a minute"


def goal_clause(plan: "Plan") -> str:
    goal = plan.goal
    interval = f"the {100 * goal.level:g}% confidence interval for {plan.target.label}"
    if goal.width:
        return f"{interval} will be no wider than {goal.width:g}"
    return f"the lower end of {interval} will exceed " + f"{goal.lower_bound:g}".replace("-", "−")


def _assumed(expected: Expectations) -> Iterator[str]:
    coefficient = "an ICC" if expected.scale == "continuous" else "a kappa"
    first, *other = (f"{agreement:.3f}".removesuffix("0") for agreement in expected.arms)
    if expected.sd_difference:
        yield f"normal differences with a standard deviation of {expected.sd_difference:.3g}"
    elif expected.other_arm:
        yield f"{coefficient} of {first} in the first arm and {other[0]} in the other"
        yield f"a correlation of {expected.arm_likeness:.2f} between a reader's errors in the two"
    else:
        yield f"{coefficient} of {first}"
    shares = [f"{100 * share:.3g}%" for share in expected.shares]
    if expected.scale == "binary":
        yield f"{shares[1]} of answers positive"
    elif expected.scale != "continuous":
        yield f"categories chosen {_listed(shares)} of the time"
    if expected.not_assessable:
        yield f"{100 * expected.not_assessable:.3g}% of items not assessable"
    if expected.items_per_patient > 1:
        yield (
            f"correlations within a patient of {expected.item_likeness:.2f} between items and "
            f"{expected.error_likeness:.2f} between a reader's errors"
        )


def _listed(parts: list[str]) -> str:
    last = ", and " if len(parts) > 2 and " " in parts[0] else " and "
    return last.join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
