"""An analysis in a few lines of text."""

from blindread.agreement.outcome import Analysis
from blindread.agreement.registry import STATISTICS

LISTED_FINDINGS = 20


def method_sentence(analysis: Analysis) -> str:
    options, findings = analysis.options, [f.finding for f in analysis.findings.values()]
    level = f"{100 * options.level:g}%"
    draws = f"{options.resamples:,} resamples, seed {options.seed}"
    if options.interval == "none":
        return "No intervals were computed."
    if options.interval == "textbook":
        method = "are the textbook ones, which take items as independent"
    elif options.interval == "percentile":
        method = f"come from a percentile bootstrap of patients ({draws})"
    else:
        parts = []
        if any(finding.categories for finding in findings):
            parts.append(f"for categories come from a smoothed bootstrap of patients ({draws})")
        if not all(finding.categories for finding in findings):
            parts.append(
                "for measurements take their degrees of freedom from the patients, or come from a "
                f"bootstrap of patients{'' if parts else f' ({draws})'}"
            )
        method = "; those ".join(parts)
    readers = (
        "The panel's also allow for the choice of readers, by a jackknife."
        if options.resample_readers
        else "The readers are taken as fixed."
    )
    return f"{level} intervals {method}. {readers}"


def summary(analysis: Analysis) -> str:
    lines = [f"Agreement among {len(analysis.readers)} readers"]
    for name, finding in list(analysis.findings.items())[:LISTED_FINDINGS]:
        for arm in finding.arms.values():
            result = arm.headline
            place = f"{name} ({arm.arm})" if arm.arm else name
            basis = f"items {result.basis.items:,}, patients {result.basis.patients:,}"
            lines.append(
                f"  {place}: {STATISTICS[result.statistic].label} {result.estimate}; {basis}"
            )
    if len(analysis.findings) > LISTED_FINDINGS:
        lines.append(f"  … and {len(analysis.findings) - LISTED_FINDINGS:,} more findings")
    return "\n".join([*lines, analysis.method, *analysis.assumptions])
