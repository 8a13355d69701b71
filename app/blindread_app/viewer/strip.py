"""The strip of a case's stains."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QIcon, QPixmap

from blindread_app.viewer.bar import QuietBar
from blindread_app.viewer.overview import miniature
from blindread_app.viewer.sheet import NOT_YET_READ
from blindread_app.viewer.stage import Stage

ICON_SIDE = 36
WIDEST_NAME = 160


class StainStrip(QuietBar):
    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self._stage = stage
        self._stains: list[QAction] = []
        self.setIconSize(QSize(ICON_SIDE, ICON_SIDE))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._split = self.add_button(
            "Side by side", "Two slides at once (F9)", stage.toggle_side_by_side, checkable=True
        )
        self._link = self.add_button(
            "Move together", "Pan, zoom and rotate both sides", stage.toggle_link, checkable=True
        )
        self._divider = self.insertSeparator(self._split)

    def rebuild(self) -> None:
        for action in self._stains:
            self.removeAction(action)
            action.deleteLater()
        panes = self._stage.panes if len(self._stage.panes) > 1 else []
        self._stains = []
        for index, pane in enumerate(panes):
            name = self.fontMetrics().elidedText(
                pane.title, Qt.TextElideMode.ElideRight, WIDEST_NAME
            )
            show = partial(self._stage.show_picture, index)
            action = self.add_button(name, "Show this slide (F7, F8)", show, checkable=True)
            self.insert_button(self._divider, action)
            self._stains.append(action)
        self.setVisible(bool(panes))
        self.refresh_icons()
        self.refresh()

    def refresh(self) -> None:
        stage = self._stage
        for action, pane in zip(self._stains, stage.panes, strict=False):
            action.setChecked(pane in stage.shown)
        self._split.setChecked(len(stage.shown) > 1)
        self._link.setVisible(len(stage.shown) > 1)
        self._link.setChecked(stage.is_linked)

    def refresh_icons(self) -> None:
        for action, pane in zip(self._stains, self._stage.panes, strict=False):
            pixmap = QPixmap(self.iconSize())
            pixmap.fill(NOT_YET_READ)
            if backdrop := pane.tissue.backdrop:
                image = miniature(pane.picture, backdrop, ICON_SIDE, self.devicePixelRatioF())
                pixmap = QPixmap.fromImage(image)
            action.setIcon(QIcon(pixmap))
