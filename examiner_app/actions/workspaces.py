"""The workspaces of the window, what each of them supports, and the tabs under which they are grouped."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True)
class WorkspaceSpec:
    """The title and shortcut of a workspace, and the kinds of action that apply in it."""

    title: str
    shortcut: str = ""
    shows_pages: bool = False
    """Whether it shows whole pages, which can be edited there."""
    can_fit: bool = False
    """Whether it has a picture that can be zoomed and fitted to the window."""
    makes_figures: bool = False
    """Whether its view can be added to the report as a figure."""
    can_copy: bool = True
    """Whether its view can be copied or saved as an image."""


class WorkspaceId(StrEnum):
    """Identifies a workspace. The value is also the name of the action that opens it."""

    START = ""
    PAGE = "page"
    SIDE_BY_SIDE = "pair"
    LIGHT_BOX = "light-box"
    CHART = "chart"
    LETTERS = "letters"
    SIGNATURES = "signatures"
    SERIES = "series"
    INSPECT = "inspect"
    MEASUREMENTS = "measurements"
    FIGURES = "figures"
    AUDIT_TRAIL = "trail"

    @property
    def spec(self) -> WorkspaceSpec:
        """The workspace's title and shortcut, and the kinds of action that apply in it."""
        return WORKSPACES.get(self, _START_PAGE)


_START_PAGE = WorkspaceSpec("Start", can_copy=False)
WORKSPACES = {
    WorkspaceId.PAGE: WorkspaceSpec("One Page", "Ctrl+1", shows_pages=True, can_fit=True, makes_figures=True),
    WorkspaceId.SIDE_BY_SIDE: WorkspaceSpec(
        "Side by Side", "Ctrl+2", shows_pages=True, can_fit=True, makes_figures=True
    ),
    WorkspaceId.LIGHT_BOX: WorkspaceSpec("Light Box", "Ctrl+3", can_fit=True, makes_figures=True),
    WorkspaceId.CHART: WorkspaceSpec("Words", "Ctrl+4", makes_figures=True),
    WorkspaceId.LETTERS: WorkspaceSpec("Letters", "Ctrl+5", makes_figures=True),
    WorkspaceId.SIGNATURES: WorkspaceSpec("Signatures", "Ctrl+6", makes_figures=True),
    WorkspaceId.SERIES: WorkspaceSpec("Series", "Ctrl+7", can_fit=True),
    WorkspaceId.INSPECT: WorkspaceSpec("Inspect", "Ctrl+K", can_fit=True),
    WorkspaceId.MEASUREMENTS: WorkspaceSpec("Measurements", "Ctrl+Shift+M"),
    WorkspaceId.FIGURES: WorkspaceSpec("Figures", "Ctrl+G", can_fit=True),
    WorkspaceId.AUDIT_TRAIL: WorkspaceSpec("Audit Trail", "Ctrl+8", can_copy=False),
}
"""The workspaces that the examiner can open. The start page is not one: it is shown for an empty case."""
TABS = {
    "Handwriting": (WorkspaceId.PAGE, WorkspaceId.SIDE_BY_SIDE, WorkspaceId.LIGHT_BOX),
    "Signatures": (WorkspaceId.SIGNATURES,),
    "Series": (WorkspaceId.SERIES,),
    "Inspect": (WorkspaceId.INSPECT,),
    "Charts and Figures": (WorkspaceId.LETTERS, WorkspaceId.CHART, WorkspaceId.MEASUREMENTS, WorkspaceId.FIGURES),
    "Audit Trail": (WorkspaceId.AUDIT_TRAIL,),
}
"""The workspaces under each tab, in the order of the work: examining, presenting, and the record."""
