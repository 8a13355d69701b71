"""What every kind of slide file has to offer: levels of tiles."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from blindread.study.geometry import Calibration, Region

Pixels = NDArray[np.uint8]
"""Rows × columns × (blue, green, red, 255): what a screen takes without conversion."""

WHITE = (255, 255, 255)
USUAL_TILE, MAX_TILE_SIDE = 256, 4096
START_OF_JPEG = b"\xff\xd8"
# From a 100× oil objective to a 1× scan. Beyond lie printers' and screens' dots per inch.
PLAUSIBLE_UM_PER_PX = (0.02, 10.0)


class UnusableFile(Exception):
    """Its message says what is wrong with a slide file and what to do, but not which file."""


@dataclass(frozen=True, slots=True)
class Level:
    """One resolution of a slide, as a grid of tiles."""

    width: int
    height: int
    tile_width: int
    tile_height: int
    downsample_x: float = 1
    downsample_y: float = 1

    @classmethod
    def under(cls, base: tuple[int, int], size: tuple[int, int], tile: tuple[int, int]) -> Self:
        """The level of `size` in a slide whose level 0 has the size `base`."""
        (base_width, base_height), (width, height) = base, size
        # Scanners shrink by a whole factor and round the size, so the ratio of sizes misleads.
        whole = 2 ** round(math.log2(base_width / width))
        if abs(base_width / whole - width) < 2 and abs(base_height / whole - height) < 2:
            return cls(width, height, *tile, whole, whole)
        return cls(width, height, *tile, base_width / width, base_height / height)

    def halved(self) -> "Level":
        return Level(
            -(-self.width // 2),
            -(-self.height // 2),
            self.tile_width,
            self.tile_height,
            self.downsample_x * 2,
            self.downsample_y * 2,
        )

    def tile_area(self, column: int, row: int) -> Region:
        """In this level's pixels. The last tiles of a row or column are cut short."""
        x, y = column * self.tile_width, row * self.tile_height
        return Region(
            x, y, min(self.tile_width, self.width - x), min(self.tile_height, self.height - y)
        )

    def tiles_over(self, area: Region) -> list[tuple[int, int]]:
        """The column and row of each tile that holds some of `area`, in this level's pixels."""
        columns = range(area.x // self.tile_width, (area.right - 1) // self.tile_width + 1)
        rows = range(area.y // self.tile_height, (area.bottom - 1) // self.tile_height + 1)
        return [(column, row) for row in rows for column in columns]

    def on_level_0(self, area: Region) -> Region:
        """The level-0 pixels that lie wholly within an area of this level."""
        x, y = math.ceil(area.x * self.downsample_x), math.ceil(area.y * self.downsample_y)
        right, bottom = int(area.right * self.downsample_x), int(area.bottom * self.downsample_y)
        return Region(x, y, max(right - x, 1), max(bottom - y, 1))

    def inside(self, region: Region) -> Region | None:
        """This level's pixels that lie wholly within a level-0 region."""
        x, y = math.ceil(region.x / self.downsample_x), math.ceil(region.y / self.downsample_y)
        right = min(int(region.right / self.downsample_x + 1e-6), self.width)
        bottom = min(int(region.bottom / self.downsample_y + 1e-6), self.height)
        return Region(x, y, right - x, bottom - y) if right > x and bottom > y else None


class TileSource(ABC):
    """An open slide. Several threads may read from it at once."""

    levels: tuple[Level, ...]
    """Finest first."""
    calibration: Calibration | None = None
    icc_profile: bytes | None = None
    scanned: Region | None = None
    """Where the scanner looked, if that is only a part of level 0."""
    shared_identity: str | None = None
    """For a slide of several files, something that identifies them all."""
    held_bytes: int = 0

    @abstractmethod
    def read(self, level: int, column: int, row: int) -> Pixels:
        """Raises OSError if the file is out of reach, and anything else if the tile is bad."""

    def stored_jpeg(self, level: int, column: int, row: int) -> bytes | None:
        """A tile as the file holds it, if that is a JPEG stream: unchecked, and not cut short."""
        return None

    @abstractmethod
    def close(self) -> None: ...


def plausible_calibration(um_per_px_x: float, um_per_px_y: float) -> Calibration | None:
    low, high = PLAUSIBLE_UM_PER_PX
    in_range = low <= um_per_px_x <= high and low <= um_per_px_y <= high
    if in_range and 1 / 4 <= um_per_px_x / um_per_px_y <= 4:
        return Calibration(um_per_px_x, um_per_px_y)
    return None


def screen_pixels(image: Image.Image, background: tuple[int, ...] = WHITE) -> Pixels:
    """What is transparent was never scanned, and shows as the background."""
    image = image if image.mode == "RGBA" else image.convert("RGBA")
    if image.getchannel("A").getextrema() != (255, 255):
        image = Image.alpha_composite(Image.new("RGBA", image.size, background), image)
    pixels = np.frombuffer(image.tobytes("raw", "BGRA"), np.uint8)
    return pixels.reshape(image.height, image.width, 4)


def pillow_image(pixels: Pixels) -> Image.Image:
    height, width = pixels.shape[:2]
    return Image.frombytes("RGB", (width, height), pixels.tobytes(), "raw", "BGRX")


def part(pixels: Pixels, whole: Region, wanted: Region) -> Pixels:
    """A view of `wanted` in an array that covers `whole`."""
    x, y = wanted.x - whole.x, wanted.y - whole.y
    return pixels[y : y + wanted.height, x : x + wanted.width]
