"""How well readers' outlines and points agree in place."""

from blindread.report.content.names import Names
from blindread.report.document import Paragraph
from blindread.store.file import StudyFile
from blindread_app.results.sheet import Part, Request

NOTHING_DRAWN = "No item has been marked by one reader and read by another yet."


def in_place(request: Request) -> list[Part]:
    from blindread.report.content.spatial import spatial_tables
    from blindread.workflow.results.study_drawings import spatial_agreement

    view, loaded = request.view, request.loaded
    # The look at the answers went on record when they were loaded.
    with StudyFile.open(loaded.path) as study:
        found = spatial_agreement(study, view.ratings, [view.finding.name])
    names = Names(view.ratings, shown=True)
    tables: list[Part] = [
        table
        for one in found
        if one.arm == view.analysed.arm
        for table in spatial_tables(one, view.ratings, names, request.options)
    ]
    return tables or [Paragraph(NOTHING_DRAWN)]
