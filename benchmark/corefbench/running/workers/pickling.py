"""Pickle a run's data for workers."""

import copyreg
import pickle
from dataclasses import fields
from operator import attrgetter

from corefbench.data.annotation import Annotated, Gold
from corefbench.data.documents import Document, Question


def dumps(value: object) -> bytes:
    return pickle.dumps(value)


def _pickle_by_arguments(kind: type) -> None:
    """A frozen dataclass's own way takes three times as long, while workers wait for their data."""
    arguments = attrgetter(*(field.name for field in fields(kind)))
    copyreg.pickle(kind, lambda value: (kind, arguments(value)))


for _kind in (Annotated, Document, Gold, Question):
    _pickle_by_arguments(_kind)
