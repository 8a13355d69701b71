"""A study's outlines, for the stack of layers."""

from collections import defaultdict
from pathlib import Path

from blindread.errors import InputError
from blindread.simulation.outlines import Outlined
from blindread.store import items, people, protocols, readings
from blindread.study.answers import Value
from blindread.study.findings import OutlineFinding
from blindread.study.outlines import area_of
from blindread.study.shapes import Polygon, Shapes
from blindread.workflow.sources import looking_at


def outlined_in(path: Path) -> list[Outlined]:
    """Every image on which someone drew, of items that two or more readers assessed in round 1."""
    with looking_at(path, "outlines") as study, study.snapshot():
        _, protocol = protocols.current(study)
        findings = [f for f in protocol.recorded if isinstance(f, OutlineFinding)]
        names, readers, real = items.names(study), people.everyone(study), items.real(study)
        drawn: dict[tuple[int, str, str], dict[str, Shapes]] = defaultdict(dict)
        for stored in readings.initial(study):
            for finding in findings if stored.round == 1 and stored.item in real else ():
                answer = stored.reading.answers.get(finding.name)
                # An area that was typed says nothing of where it lies.
                if isinstance(answer, Value) and (_images(answer.shapes) or not answer.value):
                    key = stored.item, finding.title, stored.arm
                    drawn[key][readers[stored.reader]] = answer.shapes
        folder, found = items.slide_folder(study), []
        for (item, title, arm), by_reader in drawn.items():
            images = items.images(study, item, folder)
            for image in set().union(*map(_images, by_reader.values())):
                areas = {name: area_of(by_reader[name], image) for name in sorted(by_reader)}
                parts = names[item], title, arm, f"image {image + 1}" * (len(images) > 1)
                found.append(
                    Outlined(", ".join(filter(None, parts)), areas, images[image][0].region)
                )
    if not (shared := [outlined for outlined in found if len(outlined.areas) > 1]):
        raise InputError(
            f"{path} has no item that two readers have outlined. Choose a study with a finding "
            'whose scale is "outline", once it has been read.'
        )
    return sorted(shared, key=lambda outlined: outlined.title)


def _images(shapes: Shapes) -> set[int]:
    return {shape.image for shape in shapes if isinstance(shape, Polygon)}
