"""The first rows of a table, with a choice of role above each column."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from blindread.exchange.table import Table
from blindread_app.widgets.combo import ComboBox

ROWS_SHOWN = 50
UNMAPPED = "further column"


class ColumnMapper(QTableWidget):
    changed = Signal()

    def __init__(self, table: Table, roles: Sequence[str], guessed: Mapping[str, str]) -> None:
        columns, shown = list(table.columns.values()), min(len(table), ROWS_SHOWN)
        super().__init__(shown + 1, len(columns))
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setHorizontalHeaderLabels([column.name for column in columns])
        self.setVerticalHeaderLabels(["Is the", *map(str, table.rows[:shown])])
        self.boxes = {column.name: ComboBox() for column in columns}
        for place, column in enumerate(columns):
            box = self.boxes[column.name]
            box.addItems([UNMAPPED, *roles])
            box.setAccessibleName(f"The role of {column.name}")
            box.setCurrentText(guessed.get(column.name, UNMAPPED))
            box.currentIndexChanged.connect(self.changed)
            self.setCellWidget(0, place, box)
            for row in range(shown):
                self.setItem(row + 1, place, QTableWidgetItem(column[row][:60]))
        self.resizeColumnsToContents()
        for box, after in pairwise(self.boxes.values()):
            self.setTabOrder(box, after)

    @property
    def roles(self) -> dict[str, str]:
        return {name: box.currentText() for name, box in self.boxes.items() if box.currentIndex()}
