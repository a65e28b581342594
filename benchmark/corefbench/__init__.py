"""Compare coreference systems. The names here are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

from corefbench.cache import CacheFolder, build_once, cache_dir
from corefbench.data.annotation import Annotated, Example, Gold, Split
from corefbench.data.documents import Chain, Document, EmptyNode, Question, Span
from corefbench.data.items import annotate, single_item
from corefbench.data.markup import Markup, Mention
from corefbench.data.mentions import head_of
from corefbench.data.prediction import Prediction, Usage, Verdict
from corefbench.data.scoring import Scoring
from corefbench.errors import CorefbenchError
from corefbench.plugins.metadata import Resources, TrainingSet
from corefbench.timing import charge_time

if TYPE_CHECKING:
    from corefbench.api.reports import compare, report
    from corefbench.api.runs import load_dataset, resolve, run
    from corefbench.formats.cases import item_from_text
    from corefbench.formats.files import read_file, read_predictions, write_file
    from corefbench.formats.reading import Offsets
    from corefbench.formats.tokenise import tokenise
    from corefbench.plugins.base import Dataset, DocumentSystem, Options, System
    from corefbench.plugins.downloading import download
    from corefbench.plugins.external.environment import Environment
    from corefbench.plugins.external.system import External, Isolated
    from corefbench.plugins.measure import Answered, MainMeasure, Measure
    from corefbench.reporting.results import Results
    from corefbench.running.resolution import Resolved
    from corefbench.scoring.score_chains import Scorer, score_chains
    from corefbench.scoring.score_files import score
    from corefbench.scoring.score_systems import score_systems
else:
    # These bring in numpy or pydantic, which `corefbench-scorer` should not wait for.
    _LAZY = {
        "Answered": "plugins.measure",
        "Dataset": "plugins.base",
        "DocumentSystem": "plugins.base",
        "Environment": "plugins.external.environment",
        "External": "plugins.external.system",
        "Isolated": "plugins.external.system",
        "MainMeasure": "plugins.measure",
        "Measure": "plugins.measure",
        "Offsets": "formats.reading",
        "Options": "plugins.base",
        "Resolved": "running.resolution",
        "Results": "reporting.results",
        "Scorer": "scoring.score_chains",
        "System": "plugins.base",
        "compare": "api.reports",
        "download": "plugins.downloading",
        "item_from_text": "formats.cases",
        "load_dataset": "api.runs",
        "read_file": "formats.files",
        "read_predictions": "formats.files",
        "report": "api.reports",
        "resolve": "api.runs",
        "run": "api.runs",
        "score": "scoring.score_files",
        "score_chains": "scoring.score_chains",
        "score_systems": "scoring.score_systems",
        "tokenise": "formats.tokenise",
        "write_file": "formats.files",
    }

    def __getattr__(name):
        if name not in _LAZY:
            raise AttributeError(f"module 'corefbench' has no attribute {name!r}")
        return getattr(import_module(f"corefbench.{_LAZY[name]}"), name)

    def __dir__():
        return sorted({*globals(), *_LAZY})


__all__ = [
    "Annotated",
    "Answered",
    "CacheFolder",
    "Chain",
    "CorefbenchError",
    "Dataset",
    "Document",
    "DocumentSystem",
    "EmptyNode",
    "Environment",
    "Example",
    "External",
    "Gold",
    "Isolated",
    "MainMeasure",
    "Markup",
    "Measure",
    "Mention",
    "Offsets",
    "Options",
    "Prediction",
    "Question",
    "Resolved",
    "Resources",
    "Results",
    "Scorer",
    "Scoring",
    "Span",
    "Split",
    "System",
    "TrainingSet",
    "Usage",
    "Verdict",
    "annotate",
    "build_once",
    "cache_dir",
    "charge_time",
    "compare",
    "download",
    "head_of",
    "item_from_text",
    "load_dataset",
    "read_file",
    "read_predictions",
    "report",
    "resolve",
    "run",
    "score",
    "score_chains",
    "score_systems",
    "single_item",
    "tokenise",
    "write_file",
]
