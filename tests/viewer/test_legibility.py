from itertools import combinations
from math import dist

import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QToolButton

from blindread_app.theme import apply_theme
from blindread_app.viewer.tools.layer import COLOURS


@pytest.fixture
def dark(monkeypatch, qapp):
    palette, sheet = qapp.palette(), qapp.styleSheet()
    monkeypatch.setenv("BLINDREAD_THEME", "dark")
    apply_theme(qapp)
    yield
    qapp.setStyleSheet(sheet)
    qapp.setPalette(palette)


def test_the_way_to_buttons_without_room_shows_in_the_dark(dark, viewer):
    viewer.resize(300, 400)
    QApplication.processEvents()
    [more] = filter(
        QToolButton.isVisible, viewer.findChildren(QToolButton, "qt_toolbar_ext_button")
    )
    picture = more.grab().toImage()
    lightness = [
        picture.pixelColor(x, y).lightnessF()
        for x in range(2, picture.width() - 2)
        for y in range(3, picture.height() - 3)
    ]
    assert max(lightness) - min(lightness) > 0.4


def test_no_two_layers_have_nearly_the_same_colour():
    shades = [QColor(colour).getRgb() for colour in COLOURS]
    assert min(dist(*pair) for pair in combinations(shades, 2)) > 75
