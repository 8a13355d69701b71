"""The questions that readers answer, one class to a kind of answer."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from blindread.errors import InputError, suggestion
from blindread.study.geometry import Calibration
from blindread.study.question import Question, Tool
from blindread.study.section import Name, Names, Prose
from blindread.study.shapes import Calibrations, Shapes, without_arrows
from blindread.study.units import Unit, known_unit

MAX_CATEGORIES = 100
_NOTHING: dict[Tool | None, str] = {Tool.AREA: "nothing to outline", Tool.POINTS: "nothing to mark"}
_ONE_PIXEL = Calibration(1, 1)


class ListedFinding(Question):
    """Its answers come from a list."""

    categories: Names = Field(default=("no", "yes"), max_length=MAX_CATEGORIES)
    definitions: dict[Name, Prose] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _categories_are_listed(self) -> Self:
        if getattr(self, "scale", "") != "binary" and "categories" not in self.model_fields_set:
            raise ValueError('categories is missing. List them, as in ["none", "mild", "marked"].')
        if not self.categories:
            raise ValueError("categories is empty. List the answers that a reader may give.")
        for category in *self.definitions, *self.pictures:
            self.category(category)
        return self

    def category(self, value: str | float) -> str:
        if not isinstance(value, str) or value not in self.categories:
            hint = suggestion(str(value), self.categories)
            raise InputError(f'"{value}" is not a category of {self.name}. {hint}')
        return value

    def describe(self, value: str | float) -> str:
        return str(value)


class CategoricalFinding(ListedFinding):
    scale: Literal["binary", "nominal", "ordinal"]

    @model_validator(mode="after")
    def _categories_fit_the_scale(self) -> Self:
        if self.scale == "binary" and len(self.categories) != 2:
            raise ValueError(
                "a binary finding has two categories. For more, use ordinal or nominal."
            )
        return self

    def checked(self, value: str | float) -> str:
        return self.category(value)


class NumericFinding(Question):
    """Its answers are numbers, typed or measured, and statistics treat them as measurements."""

    unit: Prose = ""
    minimum: float | None = None
    maximum: float | None = None
    tolerance: float | None = Field(default=None, ge=0)
    """The largest difference between two readers that does not matter, in `unit`."""
    step: float | None = Field(default=None, gt=0)
    """A typed number must be a multiple of it."""
    categories: tuple[Name, ...] = Field(default=(), max_length=0, exclude=True)

    @model_validator(mode="after")
    def _range_and_unit_fit(self) -> Self:
        if self.minimum is not None and self.maximum is not None and self.minimum >= self.maximum:
            raise ValueError("minimum must be less than maximum.")
        if self.derived and self.must_be_drawn:
            raise ValueError('a derived number has scale = "continuous" and no tool.')
        power = {Tool.RULER: 1, Tool.POLYLINE: 1, Tool.AREA: 2}.get(self.drawn_with or Tool.POINTS)
        if power and not (self._unit and self._unit.power == power):
            units = ", ".join(f'"{u}{"²" * (power - 1)}"' for u in ("µm", "mm", "cm", "px"))
            raise ValueError(f'what is drawn cannot be measured in "{self.unit}". Use {units}.')
        return self

    @property
    def must_be_drawn(self) -> bool:
        """Else it may be typed. With no image, as on glass, every number is typed."""
        return True

    @property
    def needs_pixel_size(self) -> bool:
        return self.must_be_drawn and self._is_in_um

    @property
    def nothing(self) -> str:
        """The name of the answer that there is nothing to draw, where there is such an answer."""
        return _NOTHING.get(self.drawn_with, "")

    def can_measure(self, pixel: Calibration | None) -> bool:
        return self.drawn_with is not None and (pixel is not None or not self._is_in_um)

    def measure(self, shapes: Shapes, calibrations: Calibrations) -> float:
        """The total length, area or count in `unit`. Polygons must not overlap."""
        total = 0.0
        for shape in without_arrows(shapes):
            pixel = calibrations[shape.image] if self._is_in_um else _ONE_PIXEL
            if pixel is None:
                raise InputError(f"The size of this image's pixels in {self.unit} is not known.")
            total += shape.size(pixel)
        return self._unit.expressing(total) if self._unit else total

    def checked(self, value: str | float) -> float:
        if isinstance(value, str) or not math.isfinite(value):
            raise InputError(f'"{value}" is not a number, which {self.name} needs.')
        if self.minimum is not None and value < self.minimum:
            raise InputError(f"{self.title} is at least {self.describe(self.minimum)}.")
        if self.maximum is not None and value > self.maximum:
            raise InputError(f"{self.title} is at most {self.describe(self.maximum)}.")
        return float(value)

    def check_step(self, typed: float) -> None:
        if self.step and abs(math.remainder(typed, self.step)) > self.step * 1e-6:
            raise InputError(f"{self.title} goes in steps of {self.describe(self.step)}.")

    def describe(self, value: str | float) -> str:
        return f"{value:.12g} {self.unit}".strip()

    @property
    def _unit(self) -> Unit | None:
        return known_unit(self.unit)

    @property
    def _is_in_um(self) -> bool:
        return bool(self._unit and self._unit.um)


class ContinuousFinding(NumericFinding):
    scale: Literal["continuous"]
    tool: Literal["ruler", "polyline", "area", "none"] | None = None
    """None offers the ruler beside typing if `unit` is a length; "none" does not."""

    @property
    def must_be_drawn(self) -> bool:
        return self.tool not in (None, "none")

    @property
    def drawn_with(self) -> Tool | None:
        if self.tool is None:
            is_length = self._unit and self._unit.power == 1 and not self.derived
            return Tool.RULER if is_length else None
        return None if self.tool == "none" else Tool(self.tool)


class PointsFinding(NumericFinding):
    """Its value is the number of points."""

    scale: Literal["points"]
    minimum: float | None = Field(default=0, ge=0)
    step: float | None = Field(default=1, gt=0)
    match_um: float = Field(default=7.5, gt=0)
    """Two readers' points this close together mark the same thing."""
    match_px: float | None = Field(default=None, gt=0)
    """In place of `match_um`, for images whose pixel size is not known."""

    @property
    def drawn_with(self) -> Tool:
        return Tool.POINTS

    @property
    def needs_pixel_size(self) -> bool:
        return self.match_px is None

    @property
    def _unit(self) -> None:
        return None


class OutlineFinding(NumericFinding):
    """Its value is the area outlined."""

    scale: Literal["outline"]
    unit: Prose = "mm²"
    minimum: float | None = Field(default=0, ge=0)

    @property
    def drawn_with(self) -> Tool:
        return Tool.AREA


FindingKinds = CategoricalFinding | ContinuousFinding | PointsFinding | OutlineFinding
Finding = Annotated[FindingKinds, Field(discriminator="scale")]
"""What answers are stored under, adjudicated and analysed."""
