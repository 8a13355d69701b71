"""`blindread audit example`"""

from typing import Annotated, Literal

import typer

from blindread.errors import InputError
from blindread_app.cli.audits.output import check_outputs, present
from blindread_app.cli.parameters import DEMO_FOLDER, DemoFolder, Json, Report
from blindread_app.cli.terminal import progress_bar, say


def example(
    kind: Annotated[Literal["models", "reliability", "charter", "patches"], typer.Argument()],
    folder: DemoFolder = DEMO_FOLDER,
    json: Json = False,
    output: Report = None,
) -> None:
    """Write synthetic inputs for an audit beside the demo, and run the audit on them."""
    from blindread.workflow.audits.examples import EXAMPLES, patches_example

    if kind == "patches":
        if json or output:
            raise InputError("There is no result until the patches are read. Leave out the option.")
        with progress_bar() as progress:
            study = patches_example(folder, progress)
        say(f'Read it with `blindread read "{study}"`, then run `blindread audit sightings` on it.')
        return
    check_outputs(output, None)
    with progress_bar() as progress:
        path, audit = EXAMPLES[kind](folder, progress)
    present(audit, json, output)
    say(f"The example's input is {path}.")
