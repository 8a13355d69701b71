import re
from itertools import takewhile

import pytest
from typer.main import get_command

import blindread
from blindread_app.cli.main import build_app
from tests.docs.manual import FENCED, PAGES, ROOT, text_of

PROGRAM = get_command(build_app())
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return FENCED.sub("", PAGES[page])


def flags(command):
    own = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
    return own.union(["--help"], *map(flags, getattr(command, "commands", {}).values()))


def test_every_command_is_in_the_manual():
    manual = text_of("commands.md")
    for name, command in PROGRAM.commands.items():
        assert f"`blindread {name}" in manual
        for inner in getattr(command, "commands", ()):
            assert f"`blindread {name} {inner}" in manual or f"`{inner}`" in manual


@each_page
def test_the_commands_and_options_that_a_page_names_exist(page):
    for span in re.findall(r"`((?:blindread |--)[^`]*)`", prose(page)):
        command = PROGRAM
        for word in list(takewhile(re.compile("[a-z][a-z-]*").fullmatch, span.split()))[1:]:
            command = command.commands[word]
        assert set(re.findall(r"--[\w-]+", span)) <= flags(command), span


def test_every_public_name_is_in_the_manual_and_exists():
    manual = text_of("python.md")
    assert [name for name in blindread.__all__ if not re.search(rf"`{name}[`(]", manual)] == []
    assert all(callable(getattr(blindread, name)) for name in blindread.__all__)


@each_page
def test_the_source_files_that_a_page_names_exist(page):
    folders = [ROOT / each for each in (".", "tests", "core/blindread", "app", "app/blindread_app")]
    paths = re.findall(r"`(\w+/[\w/]+\.py)`", prose(page))
    modules = re.findall(r"-m (tests[a-z_.]+\w)\b(?!\.)", prose(page))
    for path in *paths, *(f"{module.replace('.', '/')}.py" for module in modules):
        assert any((folder / path).exists() for folder in folders), path


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        linked = (page.parent / target).resolve() if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(linked).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_readme_leads_to_every_page():
    readme = PAGES[ROOT / "README.md"]
    assert [
        page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name}" not in readme
    ] == []
