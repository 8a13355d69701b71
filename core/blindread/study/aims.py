"""What a study sets out to learn, stated before any reading."""

from pydantic import Field

from blindread.study.findings import Finding
from blindread.study.section import Name, Names, Prose, Section, distinct


class Aims(Section):
    question: Prose = ""
    unit: Prose = ""
    """What one item stands for, as in "one region of one section"."""
    patients_known: bool = False
    """Whether an item with its patient's name is known to be that patient's, or named none."""
    case_sampling: Prose = ""
    reader_sampling: Prose = ""
    sample_size: Prose = ""
    """How the numbers of patients, items and readers were chosen."""
    primary_finding: Name | None = None
    enough_agreement: float | None = Field(default=None, gt=0, le=1)
    """The panel's kappa or ICC that would be enough for the intended use."""
    non_inferiority_margin: float | None = Field(default=None, gt=0, lt=1)
    """How much agreement another arm may lose against the reference arm."""
    reference_arm: Name | None = None
    same_management: dict[Name, tuple[Names, ...]] = Field(default_factory=dict)
    """By finding, groups of categories with the same care. Other discrepancies are major."""

    def check(self, finding: Finding) -> None:
        """Raises unless each category in the finding's groups is its own, and in one group."""
        groups = self.same_management.get(finding.name, ())
        for category in distinct(tuple(category for group in groups for category in group)):
            finding.checked(category)
