"""Results are for piping."""

import os
import subprocess
import sys

import pytest


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe as another error.")
def test_a_pipe_that_is_closed_early_as_by_head_ends_a_command_quietly(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    command = [sys.executable, "-m", "blindread_app", "--version"]
    with os.fdopen(writing_end, "wb") as pipe:
        ended = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, timeout=120)
    assert (ended.returncode, ended.stderr) == (1, b"")
