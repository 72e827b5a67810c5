"""What differs between a caries study and a smile study."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StudyKind:
    """Code asks for the fact that it needs here, so that it serves either kind."""

    name: str
    subject: str
    """What one photo shows."""
    subjects: str
    has_outlines: bool
    """Whether a reading outlines lesions, or is a label alone."""
    model_name: str
    """What answers by itself."""
    reading_step: str
    """The step of the dock in which examiners read."""
    generated_photos_only_train: bool
    """Whether generated photos are kept out of agreement and evaluation."""

    @property
    def model(self) -> str:
        """The model in a sentence, and in the record of what an examiner has seen."""
        return f"the {self.model_name}"

    @property
    def model_title(self) -> str:
        """The model at the start of a heading."""
        return self.model_name[0].upper() + self.model_name[1:]

    @property
    def title(self) -> str:
        return f"{self.name.capitalize()} study"


CARIES = StudyKind(
    name="caries",
    subject="tooth",
    subjects="teeth",
    has_outlines=True,
    model_name="detector",
    reading_step="Annotate",
    generated_photos_only_train=False,
)
SMILE = StudyKind(
    name="smile",
    subject="smile",
    subjects="smiles",
    has_outlines=False,
    model_name="CNN",
    reading_step="Label",
    generated_photos_only_train=True,
)
