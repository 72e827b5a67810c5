"""The Study step's wide page: the examiners' progress, and a grid of the photos."""

from qtpy.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt, Signal
from qtpy.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QLineEdit,
    QListView,
    QWidget,
)

from napari_dental.core.wording import count, listing
from napari_dental.imaging import Pixels
from napari_dental.study import Study
from napari_dental.study.overview import Overview
from napari_dental.study.photo_list import ListedPhoto, PhotoGroup, matching
from napari_dental.widgets.common.controls import (
    button,
    row,
    set_text_or_hide,
    stack,
    text_label,
    title_label,
)
from napari_dental.widgets.common.thumbnail_grid import Mark, Thumbnail, ThumbnailGrid
from napari_dental.widgets.study.examiner_progress import (
    FINISHED_COLOUR,
    ExaminerProgress,
)

GROUPS: tuple[PhotoGroup, ...] = (
    "in the study",
    "still to be read",
    "excluded",
    "set aside",
)
WAITING_COLOUR = "#59616b"
EXCLUDED_COLOUR = "#a8321e"
THUMBNAIL_SIDE = 128  # pixels
SPACING = 10  # pixels
SHOW_NAMES = "Show names and patients…"
HIDE_NAMES = "Hide names and patients"


class PhotoBrowser(QWidget):
    """Without `names_shown`, nothing in it tells a photo's name, patient or details.

    Nor does the order, as photos named by diagnosis would otherwise lie together.
    """

    opened = Signal(object)
    """A `ListedPhoto` was clicked."""
    names_toggled = Signal()
    """The user asks to see the names, or to hide them."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._listed: dict[str, ListedPhoto] = {}
        self._names_shown = False

        self._title = title_label()
        self.progress = ExaminerProgress()
        self.group = QComboBox()
        self.group.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.group.activated.connect(self._fill_grid)
        self.search = QLineEdit(placeholderText="Find a name, patient or tooth")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._fill_grid)
        self._several = QCheckBox("Select several")
        self._several.setToolTip("Or hold Ctrl or Shift while you click.")
        self._several.toggled.connect(self._select_several)
        self._names_button = button(SHOW_NAMES, self.names_toggled.emit)
        self._nothing_found = text_label()
        self.grid = ThumbnailGrid(side=THUMBNAIL_SIDE, multiple=True)
        self.grid.clicked.connect(self._clicked)
        self.grid.opened.connect(self._open)

        title_row = row(self._title, self.progress.round)
        title_row.layout().setStretch(0, 1)
        tools = row(self.group, self._several, self.search, self._names_button)
        tools.layout().setSpacing(SPACING)
        tools.layout().setStretchFactor(self.search, 1)
        tools.layout().insertStretch(2)
        layout = stack(
            self, title_row, self.progress, tools, self._nothing_found, self.grid
        )
        layout.setSpacing(SPACING)

    def present(
        self, overview: Overview, photos: list[ListedPhoto], *, names_shown: bool
    ) -> None:
        """Show the study as it is now, keeping the chosen group and the search."""
        if not names_shown:
            photos = sorted(photos, key=lambda listed: listed.photo.id)
        self._listed = {listed.photo.id: listed for listed in photos}
        self._names_shown = names_shown
        self._title.setText(_title(overview))
        self.progress.present(overview)
        self._names_button.setText(HIDE_NAMES if names_shown else SHOW_NAMES)
        self.search.setVisible(names_shown)
        self.grid.set_caption_lines(_caption_lines(photos) if names_shown else 0)
        self._list_groups(photos)
        if not names_shown:
            self.search.clear()
        self._fill_grid()

    def selected(self) -> list[ListedPhoto]:
        return [self._listed[key] for key in self.grid.selected_keys()]

    def select(self, keys: list[str]) -> None:
        """Select those of these photos that are in the grid."""
        wanted = set(keys)
        selection = QItemSelection()
        for position, thumbnail in enumerate(self.grid.thumbnails):
            if thumbnail.key in wanted:
                index = self.grid.model().index(position)
                selection.select(index, index)
        self.grid.selectionModel().select(
            selection, QItemSelectionModel.SelectionFlag.ClearAndSelect
        )

    def _list_groups(self, photos: list[ListedPhoto]) -> None:
        chosen = self.group.currentData()
        self.group.clear()
        for group in GROUPS:
            number = sum(listed.is_in(group) for listed in photos)
            if number or group == "in the study":
                self.group.addItem(f"{group.capitalize()} ({number:,})", group)
        self.group.setCurrentIndex(max(self.group.findData(chosen), 0))

    def _fill_grid(self) -> None:
        group = self.group.currentData()
        found = matching(list(self._listed.values()), self.search.text())
        photos = [listed for listed in found if listed.is_in(group)]
        make = _named_thumbnail if self._names_shown else _nameless_thumbnail
        by_id = self._listed

        def load(key: str, side: int) -> Pixels:
            return self._study.photos.pixels(by_id[key].photo, side)

        self.grid.present([make(listed) for listed in photos], load)
        set_text_or_hide(self._nothing_found, "" if photos else _why_empty(found))

    def _select_several(self, several: bool) -> None:
        modes = QListView.SelectionMode
        self.grid.clearSelection()
        self.grid.setSelectionMode(
            modes.MultiSelection if several else modes.ExtendedSelection
        )

    def _clicked(self, index: QModelIndex) -> None:
        holds_a_key = QApplication.keyboardModifiers() != Qt.KeyboardModifier.NoModifier
        if not holds_a_key:
            self._open(self.grid.thumbnails[index.row()].key)

    def _open(self, key: str) -> None:
        if not self._several.isChecked():
            self.grid.select(key)
            self.opened.emit(self._listed[key])


def describe_standing(listed: ListedPhoto, *, names_shown: bool) -> str:
    """Who has yet to read a photo, or why it is left out."""
    if listed.excluded:
        # The reason is the lead's own words, which may name a patient or a finding.
        return f"Excluded: {listed.reason}" if names_shown else "Excluded"
    if listed.reason:
        return f"Set aside: {listed.reason}"
    if listed.waiting_for:
        return f"Still to be read by {listing(listed.waiting_for)}"
    return "Read by every examiner" if listed.finished_by else "Not read yet"


def describe_photo(listed: ListedPhoto, *, names_shown: bool) -> str:
    """A line for each thing that may be said of a photo."""
    lines = []
    if names_shown:
        lines = [f"{heading}: {value}" for heading, value in listed.details()]
    lines.append(describe_standing(listed, names_shown=names_shown))
    return "\n".join(lines)


def _title(overview: Overview) -> str:
    photos = count(len(overview.cases), "photo")
    examiners = len(overview.rounds.get(1, {}))
    if not examiners:
        return f"{photos}, not read yet"
    return f"{photos}, {count(examiners, 'examiner')}"


def _why_empty(found_in_other_groups: list[ListedPhoto]) -> str:
    if not found_in_other_groups:
        return "No photo has those words in its name, patient or other details."
    others = count(len(found_in_other_groups), "photo is", "photos are")
    return f"None here. {others} in another group: choose it from the list above."


def _mark(listed: ListedPhoto) -> Mark:
    if listed.excluded:
        return Mark("Excluded", EXCLUDED_COLOUR)
    if listed.reason:
        return Mark("Set aside", WAITING_COLOUR)
    if not listed.finished_by:
        return Mark("Not read yet", WAITING_COLOUR)
    colour = WAITING_COLOUR if listed.waiting_for else FINISHED_COLOUR
    return Mark(f"Read by {listed.finished_by} of {listed.examiners}", colour)


def _caption(listed: ListedPhoto) -> list[str]:
    photo = listed.photo
    tooth = f"Tooth {photo.tooth}" if photo.tooth else None
    lines = [photo.name, photo.patient, listed.reason or tooth]
    return [line for line in lines if line]


def _caption_lines(photos: list[ListedPhoto]) -> int:
    return max((len(_caption(listed)) for listed in photos), default=0)


def _nameless_thumbnail(listed: ListedPhoto) -> Thumbnail:
    return Thumbnail(
        key=listed.photo.id,
        marks=(_mark(listed),),
        tip=describe_photo(listed, names_shown=False),
        dimmed=listed.excluded,
    )


def _named_thumbnail(listed: ListedPhoto) -> Thumbnail:
    return Thumbnail(
        key=listed.photo.id,
        caption="\n".join(_caption(listed)),
        marks=(_mark(listed),),
        tip=describe_photo(listed, names_shown=True),
        dimmed=listed.excluded,
    )
