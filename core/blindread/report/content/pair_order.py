"""Turns pairs of readers round, since who comes first would give away the readers' real order.

Analysing again in the new order would draw other resamples, and so move the intervals of kappas
away from those of the results screen.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from operator import neg
from typing import TypeVar

from blindread.agreement.outcome import Analysis, ArmAnalysis, Assessability, PairTable
from blindread.agreement.results import Estimate, Interval, Result
from blindread.report.content.names import Names
from blindread.report.content.view import Who

_Counted = TypeVar("_Counted", ArmAnalysis, Assessability)


def _inverse(ratio: float) -> float:
    return 1 / ratio if ratio else float("inf")


_DIRECTED: dict[str, Callable[[float], float]] = {
    "bias_index": neg,
    "mean_difference": neg,
    "lower_limit": neg,
    "upper_limit": neg,
    "mean_difference_replicates": neg,
    "lower_limit_replicates": neg,
    "upper_limit_replicates": neg,
    "proportional_bias_slope": neg,
    "ratio": _inverse,
    "lower_ratio_limit": _inverse,
    "upper_ratio_limit": _inverse,
}
"""What becomes of each statistic that depends on who is first. A test finds any that is missing."""
_OPPOSITE = {"lower": "upper", "upper": "lower"}


def in_shown_order(analysis: Analysis, names: Names) -> Analysis:
    """With the first reader of every pair being the one whom the report lists first."""
    if list(analysis.readers) == (readers := names.ordered(analysis.readers)):
        return analysis

    def ordered(arm: ArmAnalysis) -> ArmAnalysis:
        return replace(
            _with_pairs_in_order(arm, names),
            use=tuple(sorted(arm.use, key=lambda use: names.place(use.reader))),
            assessability=_with_pairs_in_order(arm.assessability, names),
        )

    findings = {
        name: replace(finding, arms={key: ordered(arm) for key, arm in finding.arms.items()})
        for name, finding in analysis.findings.items()
    }
    return replace(analysis, findings=findings, readers=tuple(readers))


def _with_pairs_in_order(counted: _Counted, names: Names) -> _Counted:
    def is_backward(one: Result | PairTable) -> bool:
        return one.readers != "all" and names.place(one.readers[0]) > names.place(one.readers[1])

    directed = {(r.statistic, r.readers): r for r in counted.results if r.statistic in _DIRECTED}
    return replace(
        counted,
        results=tuple(_turned(r, directed) if is_backward(r) else r for r in counted.results),
        tables=tuple(
            replace(one, readers=one.readers[::-1], counts=one.counts.T)
            if is_backward(one)
            else one
            for one in counted.tables
        ),
    )


def _turned(result: Result, directed: Mapping[tuple[str, Who], Result]) -> Result:
    assert result.readers != "all"
    readers, name = result.readers[::-1], result.statistic
    if not (turn := _DIRECTED.get(name)):
        return replace(result, readers=readers)
    # The lower limit of one difference comes from the upper limit of the opposite one.
    side, _, rest = name.partition("_")
    source = f"{_OPPOSITE[side]}_{rest}" if side in _OPPOSITE else name
    estimate = directed[source, result.readers].estimate
    if isinstance(estimate, Estimate):
        if isinstance(interval := estimate.interval, Interval):
            interval = replace(interval, low=turn(interval.high), high=turn(interval.low))
        estimate = replace(estimate, value=turn(estimate.value), interval=interval)
    details = {k: -float(v) if k == "intercept" else v for k, v in result.details.items()}
    return replace(result, readers=readers, estimate=estimate, details=details)
