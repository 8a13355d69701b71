"""`blindread overlap`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from blindread.errors import InputError
from blindread_app.cli.parameters import Json
from blindread_app.cli.terminal import progress_bar

if TYPE_CHECKING:
    from blindread.agreement.ratings import Ratings
    from blindread.agreement.spatial.summary import SpatialAgreement


def overlap(
    study: Annotated[Path, typer.Argument(help="A study with outlines or points.")],
    json: Json = False,
) -> None:
    """How well readers' outlines and points agree in place."""
    from json import dumps

    from blindread.agreement.options import Options
    from blindread.report.content.names import Names
    from blindread.report.content.spatial import spatial_sections
    from blindread.report.writers.text import plain_text
    from blindread.store.ratings import ratings as ratings_of
    from blindread.workflow.results.study_drawings import spatial_agreement
    from blindread.workflow.sources import looking_at

    with looking_at(study, "overlap") as opened, progress_bar() as progress:
        ratings = ratings_of(opened)
        found = spatial_agreement(opened, ratings, ratings.findings, progress)
        if not found:
            raise InputError(
                f"{study} has no item that one reader marked and another read. This needs a "
                'finding whose scale is "outline" or "points".'
            )
    if json:
        print(dumps({"findings": [_as_dict(one, ratings) for one in found]}))
    else:
        print(plain_text(spatial_sections(found, ratings, Names(ratings, shown=True), Options())))


def _as_dict(found: "SpatialAgreement", ratings: "Ratings") -> dict[str, Any]:
    from dataclasses import asdict

    from blindread.agreement.options import Options
    from blindread.audit.json_form import as_json

    results = [
        {"statistic": name, "readers": one.readers, "n": len(one.items), **as_json(estimate)}
        for one in found.averages(Options())
        for name, estimate in one.estimates.items()
    ]
    items = [
        {"item": ratings.items[item], **asdict(one)}
        for item, pairs in found.by_item.items()
        for one in pairs
    ]
    about = {"finding": found.finding.name, "arm": found.arm, "unit": found.unit}
    return {**about, "results": results, "items": items}


def register(app: typer.Typer) -> None:
    app.command()(overlap)
