"""The light and dark colour themes, and the style sheet that is made from them."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Theme:
    """The colours of one theme, as hexadecimal strings."""

    window: str
    panel: str
    page_workspace: str
    border: str
    hover: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    selection: str
    caution: str
    caution_background: str
    danger: str
    danger_background: str
    lead: str
    no_lead: str
    too_little: str


LIGHT = Theme(
    window="#f4f5f7",
    panel="#ffffff",
    page_workspace="#dde0e5",
    border="#d6d9df",
    hover="#e9ebef",
    text="#1b2028",
    muted="#5d6673",
    faint="#a2a9b3",
    accent="#1f5fbf",
    on_accent="#ffffff",
    selection="#dfeafb",
    caution="#8f5600",
    caution_background="#fdf2d9",
    danger="#b3261e",
    danger_background="#fde7e5",
    lead="#1d56ab",
    no_lead="#454d5a",
    too_little="#8f5600",
)
DARK = Theme(
    window="#1d2025",
    panel="#25292f",
    page_workspace="#141619",
    border="#383d46",
    hover="#31363e",
    text="#e6e9ed",
    muted="#9fa8b4",
    faint="#636b77",
    accent="#78aefa",
    on_accent="#0e1b2e",
    selection="#2a3f5e",
    caution="#f0bd62",
    caution_background="#3b3120",
    danger="#f6968e",
    danger_background="#452624",
    lead="#2660b8",
    no_lead="#525b6a",
    too_little="#8a5608",
)

_SHEET = """
QMainWindow > QToolBar {{ border: 0; border-bottom: 1px solid {border}; padding: 4px 6px; spacing: 3px; }}
QToolBar {{ background: {window}; border: 0; padding: 3px 6px; spacing: 1px; }}
QToolBar::separator {{ background: {border}; width: 1px; margin: 6px 5px; }}
QToolButton {{ border: 0; border-radius: 5px; padding: 4px; background: transparent; }}
QToolButton:hover {{ background: {hover}; }}
QToolButton:focus {{ border: 2px solid {accent}; padding: 2px; }}
QToolBarExtension {{ padding: 0; border-radius: 3px; background: {accent}; }}
QToolButton:checked, QToolButton:pressed {{ background: {selection}; }}
QToolButton::menu-indicator {{ image: none; }}
QMenuBar {{ background: {window}; padding: 2px 4px 0; }}
QMenuBar::item {{ padding: 4px 8px; border-radius: 4px; }}
QMenuBar::item:selected {{ background: {hover}; }}
QPushButton {{ background: {panel}; border: 1px solid {border}; border-radius: 5px; padding: 5px 13px; }}
QPushButton:hover {{ background: {hover}; }}
QPushButton:focus {{ border-color: {accent}; }}
QPushButton:default, QPushButton[primary="true"] {{
    background: {accent}; color: {on_accent}; border-color: {accent}; }}
QPushButton:default:focus, QPushButton[primary="true"]:focus {{ border-color: {text}; }}
QPushButton:disabled, QPushButton[primary="true"]:disabled {{
    background: {window}; color: {faint}; border-color: {border}; }}
QLineEdit, QPlainTextEdit {{ background: {panel}; border: 1px solid {border}; border-radius: 5px; padding: 4px; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {accent}; }}
QTabBar {{ background: transparent; }}
QTabBar::tab {{ color: {muted}; padding: 8px 9px 6px; border: 0; border-bottom: 2px solid transparent; }}
QTabBar QToolButton {{ background: {selection}; padding: 0; border-radius: 0; }}
QTabBar::tab:hover {{ color: {text}; }}
QTabBar::tab:focus {{ background: {selection}; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QTabBar[role="views"]::tab {{ padding: 3px 10px; margin: 4px 1px; border: 1px solid {border}; border-radius: 4px; }}
QTabBar[role="views"]::tab:selected {{ background: {selection}; border-color: {accent}; }}
QPushButton[role="job"] {{ text-align: left; padding: 9px 12px; }}
QPushButton[role="job"]:checked {{ background: {selection}; border-color: {accent}; color: {text}; }}
QSplitter::handle {{ background: {border}; }}
QStatusBar {{ border-top: 1px solid {border}; color: {muted}; }}
QStatusBar::item {{ border: 0; }}
QProgressBar {{ background: {border}; border: 0; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 11px; }}
QScrollBar:horizontal {{ height: 11px; }}
QScrollBar::handle {{ background: {faint}; border-radius: 3px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 28px; }}
QScrollBar::handle:horizontal {{ min-width: 28px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
QHeaderView::section {{
    background: {panel}; color: {muted}; border: 0; border-bottom: 1px solid {border}; padding: 5px; }}
QToolTip {{ background: {panel}; color: {text}; border: 1px solid {border}; padding: 4px; }}
QLabel[role="muted"], QLabel[role="heading"] {{ color: {muted}; }}
QLabel[role="caution"] {{ color: {caution}; }}
QLabel:disabled {{ color: {faint}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QFrame[role="rule"] {{ background: {border}; }}
QFrame[role="note"] {{ background: {selection}; }}
QFrame[role="caution"] {{ background: {caution_background}; }}
QFrame[role="danger"] {{ background: {danger_background}; }}
QLabel[role="caution"] {{ background: transparent; }}
QFrame[rounded="true"] {{ border-radius: 6px; }}
"""

_current = LIGHT


def current() -> Theme:
    """Return the theme in use."""
    return _current


def apply(choice: str, build: Callable[[], object] = lambda: None) -> None:
    """Switch the application to the "light", "dark" or "system" theme.

    `build` is called before the style sheet is set. Widgets are created faster then, because Qt would otherwise style
    them again at each level of nesting.
    """
    global _current
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = DARK if choice == "dark" or (choice != "light" and system_is_dark) else LIGHT
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if theme is _current and application.styleSheet():
        build()
        return
    _current = theme
    if not application.styleSheet():
        application.setStyle("Fusion")
    application.setPalette(_palette(theme))
    build()
    application.setStyleSheet(_SHEET.format(**asdict(theme)))


def _palette(theme: Theme) -> QPalette:
    palette, role = QPalette(QColor(theme.panel), QColor(theme.window)), QPalette.ColorRole
    writing = role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText
    for colour, roles in (
        (theme.text, writing),
        (theme.panel, (role.Base, role.Button, role.ToolTipBase)),
        (theme.window, (role.Window, role.AlternateBase)),
        (theme.selection, (role.Highlight,)),
        (theme.accent, (role.Link, role.Accent)),
        (theme.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in writing:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    return palette


def font(size: float = 1.0, *, bold: bool = False) -> QFont:
    """Return the system's font at a multiple of its normal size."""
    chosen = QApplication.font()
    chosen.setPointSizeF(chosen.pointSizeF() * size)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return chosen
