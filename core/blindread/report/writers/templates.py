"""The templates of HTML and XML, in which users' text is always escaped."""

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from blindread.report.writers.layout import printable
from blindread_resources.locations import RESOURCES

_ENVIRONMENT = Environment(
    loader=FileSystemLoader(RESOURCES / "report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def rendered(name: str, **context: object) -> str:
    return printable(_ENVIRONMENT.get_template(name).render(context))
