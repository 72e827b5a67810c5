"""What every kind of correction has in common, and the signature under one."""

from typing import TYPE_CHECKING, ClassVar

from napari_dental.core.frozen import Frozen

if TYPE_CHECKING:
    from napari_dental.study.folder import Study


class Signature(Frozen):
    """Who makes a correction, and why. Without a name it is `History.author`'s."""

    who: str = ""
    why: str = ""


UNSIGNED = Signature()


class Correction(Frozen):
    """One thing that was done to a study. Each kind is a subclass in `kinds.KINDS`.

    Most kinds take effect by being recorded, as their readers ask `History.in_force`.
    A kind that also changes other files overrides `undo` and `redo`.

    Whatever is about a photo goes in a field named ``photos``: a tuple of ids, or a
    dict by id. That is where an erasure looks for it.
    """

    kind: ClassVar[str]
    """The name under which it is stored."""
    needs_format_2: ClassVar[bool] = True
    """Whether the first release, which reads no history, would misread the study."""
    reversible: ClassVar[bool] = True
    other_way_back: ClassVar[str] = "A later change has replaced this; undo that one."
    """What the user is told where it is not reversible, or no longer holds."""

    @property
    def is_erased(self) -> bool:
        """Whether all the photos that it was about have been erased."""
        field = type(self).model_fields.get("photos")
        return field is not None and field.is_required() and not dict(self)["photos"]

    def describe(self, study: "Study") -> str:
        """What was done, as a sentence in the past tense."""
        raise NotImplementedError

    def describe_each(self, study: "Study") -> list[str]:
        """A line for each photo, as `describe` names only a few."""
        return []

    def describe_for_report(self) -> str | None:
        """The same without patients or photo names, or None to keep it unreported."""
        return None

    def still_holds(self, study: "Study") -> bool:
        """Whether anything is left of it to undo."""
        return True

    def undoing_needs_format_2(self) -> bool:
        """Whether the first release would misread the study once this is undone."""
        return True

    def effect_of_undoing(self, study: "Study") -> str:
        """What undoing it will do. It raises `UserError` if that cannot be done now."""
        return f"This is taken back: {self.describe(study)}"

    def effect_of_redoing(self, study: "Study") -> str:
        """What making it again will do, or `UserError` if that cannot be done now."""
        return f"This holds again: {self.describe(study)}"

    def undo(self, study: "Study") -> None:
        """Put other files back, once the undoing has been recorded."""

    def redo(self, study: "Study") -> None:
        """Change other files again, once the redoing has been recorded."""
