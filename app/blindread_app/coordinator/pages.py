"""The coordinator's pages after Progress. Each is imported and made when it is first shown.

They ask for the passphrase, if the study has one.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Page:
    title: str
    widget: str
    """As "module:Class". The class takes the `OpenStudy`."""
    shows_answers: bool = False


PAGES = (
    Page("People", "blindread_app.coordinator.people_page:PeoplePage"),
    Page("Items", "blindread_app.coordinator.items_page:ItemsPage"),
    Page("Protocol", "blindread_app.coordinator.protocol_page:ProtocolPage"),
    Page("Sites", "blindread_app.coordinator.sites_page:SitesPage"),
    Page("Import", "blindread_app.importing.page:ImportPage"),
    Page("Results", "blindread_app.results.study_page:ResultsPage", shows_answers=True),
    Page("Reference", "blindread_app.coordinator.reference_page:ReferencePage", shows_answers=True),
    Page("Audits", "blindread_app.audit.window:AuditPage", shows_answers=True),
    Page("Record", "blindread_app.coordinator.record_page:RecordPage"),
)
