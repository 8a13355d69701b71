"""A spoilt file is used or refused in words, and a refusal changes nothing.

tests/benchmarks/bench_bad_input.py does the same for longer, under caps on memory and time.
"""

import subprocess
import sys

import pytest

from blindread.errors import InputError
from blindread.exchange.table_reader import read_table
from blindread.slides.facts import inspect_slide
from tests.bad_files import KINDS, mutated, oversized, refusals, write_sound_files

SEEDS = (*range(20), 22, 124, 137, 339, 471)


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    write_sound_files(folder := tmp_path_factory.mktemp("sound"))
    return folder


@pytest.mark.parametrize("name", KINDS)
def test_the_sound_file_is_accepted(sound, tmp_path, name):
    assert refusals(sound, tmp_path, name, lambda file: None) == 0


@pytest.mark.parametrize("name", KINDS)
def test_a_mutated_file_is_used_or_refused_harmlessly(sound, tmp_path, name):
    assert sum(refusals(sound, tmp_path, name, mutated(name, seed)) for seed in SEEDS) > 0


@pytest.mark.parametrize("name", KINDS)
def test_an_oversized_file_is_used_or_refused_harmlessly(sound, tmp_path, name):
    for write in oversized(name, 50_000).values():
        refusals(sound, tmp_path, name, write)


def test_a_slide_with_an_impossible_name_is_refused(tmp_path):
    with pytest.raises(InputError, match="its name"):
        inspect_slide(tmp_path / ("x" * 2000))


def test_a_very_long_header_loses_no_column(tmp_path):
    names = [f"{n}{'x' * 150}" for n in range(900)]
    (path := tmp_path / "wide.csv").write_text(f"item,{','.join(names)}\na{',1' * 900}\n", "utf-8")
    assert len(read_table(path, ["item"]).columns) == 901


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux keeps to a cap on memory.")
def test_a_file_that_does_not_fit_in_memory_is_refused_by_name(tmp_path):
    (path := tmp_path / "vast.geojson").write_bytes(b"[" + b"{}," * 20_000_000 + b"{}]")
    script = (
        "import pathlib, resource, sys; from blindread.exchange.geojson import read_geojson;"
        "resource.setrlimit(resource.RLIMIT_DATA, (1 << 29,) * 2);"
        "read_geojson(pathlib.Path(sys.argv[1]))"
    )
    ended = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert f"InputError: {path} needs more memory" in ended.stderr
