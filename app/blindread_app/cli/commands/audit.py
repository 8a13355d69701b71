"""`blindread audit`: models against references, and whether the conclusion holds."""

import typer

from blindread_app.cli.audits import charter, example, models, reliability, replay


def register(app: typer.Typer) -> None:
    audit = typer.Typer(no_args_is_help=True)
    for command in (
        models.models,
        reliability.reliability,
        reliability.count,
        charter.charter,
        charter.evidence,
        charter.patches,
        charter.sightings,
        replay.replay,
        example.example,
    ):
        audit.command()(command)
    audit.command("import")(models.import_outputs)
    app.add_typer(audit, name="audit", help="Judge models, and test whether a conclusion holds.")
