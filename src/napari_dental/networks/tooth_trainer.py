"""What the trainers of networks that see one tooth at a time have in common."""

from abc import abstractmethod
from typing import Any, TypeVar

import tensorflow as tf
from numpy.random import Generator

from napari_dental.networks.augmentation.encoder_views import EncoderViews
from napari_dental.networks.augmentation.lesion_views import LesionViews
from napari_dental.networks.trainer import Phase, Trainer

ToothViews = TypeVar("ToothViews", LesionViews, EncoderViews)


class ToothTrainer(Trainer[ToothViews]):
    """A step's close-ups are two like batches, whose losses count the same."""

    def draw_batches(self, rng: Generator, phase: Phase) -> tuple[Any, Any]:
        first = self.views.batch(rng, phase.close_ups // 2, phase.side)
        second = self.views.batch(rng, phase.close_ups // 2, phase.side)
        return first, second

    def loss(self, first: Any, second: Any) -> tf.Tensor:
        return (self.batch_loss(first) + self.batch_loss(second)) / 2

    @abstractmethod
    def batch_loss(self, batch: Any) -> tf.Tensor:
        """Of one of the two."""
