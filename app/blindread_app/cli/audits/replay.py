"""`blindread audit replay`"""

from pathlib import Path
from typing import Annotated

import typer

from blindread_app.cli.audits.output import check_outputs, present
from blindread_app.cli.parameters import Json, Report
from blindread_app.cli.terminal import say


def replay(
    saved: Annotated[Path, typer.Argument(help="A file written by --save.")],
    json: Json = False,
    output: Report = None,
) -> None:
    """Run a saved audit again. It fails if any figure comes out differently."""
    from blindread.audit.saved import replay_audit

    check_outputs(output, None)
    audit = replay_audit(saved)
    present(audit, json, output)
    say("Every figure is the same as the saved one.")
