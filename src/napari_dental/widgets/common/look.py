"""The style sheet of the dock, its dialogs and the wide area, for either theme."""

from typing import NamedTuple

from napari.utils.theme import get_theme

from napari_dental.widgets.common.controls import ACCENT_COLOUR, ACCENT_HOVER_COLOUR


class _Colours(NamedTuple):
    control: str
    hover: str
    field: str
    """Behind typed text and tables."""
    card: str
    edge: str
    quiet_text: str
    disabled_text: str
    link: str


_DARK = _Colours(
    control="#3b414d",
    hover="#4b5361",
    field="#1b1c22",
    card="#2c2f38",
    edge="#4b5361",
    quiet_text="#aab1bd",
    disabled_text="#767d89",
    link="#7cc4f0",
)
_LIGHT = _Colours(
    control="#fbfaf9",
    hover="#e1eef6",
    field="#ffffff",
    card="#f7f5f4",
    edge="#c3bfbc",
    quiet_text="#5a5c63",
    disabled_text="#97948f",
    link=ACCENT_COLOUR,
)


def style_sheet(theme_name: str) -> str:
    """It refines napari's own sheet, which still gives the background and the text."""
    theme = get_theme(theme_name)
    colours = _DARK if theme.type == "dark" else _LIGHT
    edge = f"1px solid {colours.edge}"
    return f"""
        QPushButton {{
            background: {colours.control}; border: {edge}; border-radius: 4px;
            padding: 3px 5px;
        }}
        WideArea QPushButton, QDialog QPushButton {{ padding: 5px 12px; }}
        QPushButton:hover {{ background: {colours.hover}; }}
        QPushButton:focus {{ border-color: {ACCENT_HOVER_COLOUR}; outline: none; }}
        QPushButton:pressed, QPushButton:checked {{
            background: {ACCENT_COLOUR}; border-color: {ACCENT_COLOUR}; color: white;
        }}
        QPushButton:disabled {{
            background: transparent; color: {colours.disabled_text};
        }}
        QComboBox {{
            background: {colours.control}; border: {edge}; border-radius: 4px;
            padding: 2px 10px 2px 7px;
        }}
        QComboBox:hover {{ background: {colours.hover}; }}
        QComboBox:disabled {{ background: transparent; }}
        QComboBox QListView {{ background: {colours.control}; }}
        QLineEdit, QAbstractSpinBox, QPlainTextEdit {{
            background: {colours.field}; border: {edge}; border-radius: 4px;
        }}
        QLineEdit {{ padding: 1px 4px; }}
        QLineEdit:disabled {{ background: transparent; }}
        QLineEdit:focus, QPlainTextEdit:focus {{
            border-color: {ACCENT_HOVER_COLOUR};
        }}
        QComboBox QLineEdit, QAbstractSpinBox QLineEdit {{
            background: transparent; border: none;
        }}
        QCheckBox::indicator, QRadioButton::indicator:unchecked {{
            background: {colours.field}; border: 1px solid {colours.disabled_text};
            width: 14px; height: 14px;
        }}
        QCheckBox::indicator:checked {{
            background: {ACCENT_COLOUR}; border-color: {ACCENT_COLOUR};
            image: url("theme_dark:/check.svg");
        }}
        QRadioButton::indicator:checked {{
            background: {ACCENT_COLOUR}; image: url("theme_dark:/circle.svg");
        }}
        QLabel {{ qproperty-indent: 0; }}
        QMenu {{ border: {edge}; }}
        NameList, PhotoList > QListView {{
            background: {colours.field}; border: {edge}; border-radius: 4px;
        }}
        PhotoList > QListView::item {{ padding: 2px; }}
        NameList::item:hover:!selected {{ background: {colours.hover}; }}
        QTableView {{
            background: {colours.field}; gridline-color: {colours.card};
            border: {edge}; border-radius: 4px; padding: 0; outline: none;
        }}
        QTableView::item:selected, QListView::item:selected {{
            background: {ACCENT_COLOUR}; color: white;
        }}
        QHeaderView {{ background: {colours.card}; padding: 0; }}
        QHeaderView::section, QTableCornerButton::section {{
            background: {colours.card}; color: {colours.quiet_text};
            border: none; padding: 2px 4px;
        }}
        QScrollBar {{ background: transparent; margin: 0; }}
        QScrollBar::handle {{
            background: {colours.edge}; border-radius: 3px; margin: 2px;
        }}
        QScrollBar::handle:hover {{ background: {colours.disabled_text}; }}
        QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
        QScrollBar::up-arrow, QScrollBar::down-arrow,
        QScrollBar::left-arrow, QScrollBar::right-arrow {{
            image: none; background: none;
        }}
        QProgressBar {{ background: {colours.edge}; border: none; border-radius: 3px; }}
        QProgressBar::chunk {{ background: {ACCENT_HOVER_COLOUR}; }}
        QTabBar {{ background: transparent; border: none; }}
        QTabBar::tab {{
            background: transparent; color: {colours.quiet_text}; padding: 6px 12px;
            border: none; border-bottom: 2px solid transparent;
        }}
        QTabBar::tab:selected {{
            background: {colours.control}; border-bottom-color: {ACCENT_HOVER_COLOUR};
        }}
        QLabel#quiet, QCheckBox#quiet {{ color: {colours.quiet_text}; }}
        QLabel#advice {{
            background: {colours.card}; padding: 5px 8px;
            border-left: 3px solid {ACCENT_HOVER_COLOUR};
        }}
        QPushButton#waiting:!checked {{
            background: transparent; color: {colours.quiet_text};
        }}
        QPushButton#section:enabled {{ color: {theme.text.as_hex()}; }}
        QPushButton#section:enabled:hover, QPushButton#section:enabled:focus {{
            color: {colours.link};
        }}
        QPushButton#card {{ background: {colours.card}; border-radius: 8px; }}
        QPushButton#card:hover {{
            background: {colours.hover}; border-color: {ACCENT_HOVER_COLOUR};
        }}
        QLabel#drop_zone {{
            background: {colours.card}; color: {colours.quiet_text}; font-size: 15px;
            border: 2px dashed {colours.edge}; border-radius: 10px; padding: 20px;
        }}
    """
