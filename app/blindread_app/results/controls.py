"""Controls that tell only of what the user did, never of what the program set."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QLayout,
    QListWidget,
    QListWidgetItem,
    QToolButton,
    QWidget,
)

from blindread_app.widgets.layout import GAP, column, holder
from blindread_app.widgets.text import as_html, without_mnemonics

_ROWS_IN_VIEW = 7


class DropDown(QComboBox):
    def __init__(self, name: str, chosen: Callable[[Any], object], letters: int = 12) -> None:
        super().__init__()
        self._keys: list[Any] = []
        self._letters = letters
        self.setAccessibleName(name)
        self.setMaxVisibleItems(24)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumWidth(letters * self.fontMetrics().averageCharWidth())
        self.activated.connect(lambda place: chosen(self._keys[place]))

    @property
    def key(self) -> Any:
        return self._keys[self.currentIndex()] if self._keys else None

    def offer(self, entries: Mapping[Any, str], current: Any) -> None:
        if list(entries) != self._keys:
            self._keys = list(entries)
            self.clear()
            self.addItems(list(entries.values()))
            self.setMinimumContentsLength(min(max(map(len, entries.values()), default=0), 34))
        self.setCurrentIndex(self._keys.index(current) if current in entries else 0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a panel must not change what passes under the pointer."""
        event.ignore()


class Spinner(QDoubleSpinBox):
    def __init__(
        self, low: float, high: float, decimals: int, typed: Callable[[float], object]
    ) -> None:
        super().__init__(decimals=decimals, minimum=low, maximum=high)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.valueChanged.connect(typed)

    def put(self, value: float) -> None:
        with QSignalBlocker(self):
            self.setValue(value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class TickList(QListWidget):
    ticked_changed = Signal(list)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.names: Sequence[str] = ()
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemChanged.connect(lambda: self.ticked_changed.emit(self.ticked))

    @property
    def ticked(self) -> list[str]:
        states = (self.item(place).checkState() for place in range(self.count()))
        return [n for n, s in zip(self.names, states, strict=True) if s == Qt.CheckState.Checked]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Anywhere on a line, and not only on its small box."""
        if item := self.itemAt(event.position().toPoint()):
            self.setCurrentItem(item)
            ticked = item.checkState() == Qt.CheckState.Checked
            item.setCheckState(Qt.CheckState.Unchecked if ticked else Qt.CheckState.Checked)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """Qt would toggle the box a second time."""

    def offer(self, names: Sequence[str], ticked: Collection[str]) -> None:
        with QSignalBlocker(self):
            if names != self.names:
                self.names = names
                self.clear()
                for name in names:
                    QListWidgetItem(name, self).setToolTip(as_html(name))
            wanted = set(ticked)
            for place, name in enumerate(names):
                state = Qt.CheckState.Checked if name in wanted else Qt.CheckState.Unchecked
                self.item(place).setCheckState(state)
        self.setFixedHeight(self.sizeHintForRow(0) * min(len(names), _ROWS_IN_VIEW) + GAP)


class Fold(QWidget):
    """A heading that shows or hides what stands beneath it."""

    def __init__(self, title: str, content: QLayout, *, unfolded: bool = False) -> None:
        super().__init__()
        self.heading = QToolButton()
        self.heading.setText(title)
        self.heading.setCheckable(True)
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.setProperty("role", "fold")
        self._content = holder(content)
        self.setLayout(column(self.heading, self._content))
        self.heading.toggled.connect(self._unfold)
        self.heading.setChecked(unfolded)
        self._unfold(unfolded)

    def _unfold(self, unfolded: bool) -> None:
        self.heading.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        self._content.setVisible(unfolded)


def tick_box(text: str, clicked: Callable[[bool], object]) -> QCheckBox:
    box = QCheckBox(without_mnemonics(text))
    box.clicked.connect(lambda: clicked(box.isChecked()))
    return box
