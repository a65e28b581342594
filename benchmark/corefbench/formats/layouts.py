"""Where each system's JSON has its chains, and what their numbers count."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

Offsets = Literal[
    "inclusive",
    "exclusive",
    "inclusive-from-1",
    "exclusive-from-1",
    "characters",
    "characters-inclusive",
    "pieces",
]
TOKEN_KEYS = ("sentences", "tokens", "cased_words", "document", "words", "text")
NAME_KEYS = ("doc_key", "document_id", "doc_id", "id")


@dataclass(frozen=True)
class Layout:
    clusters: str
    offsets: Offsets
    beside: Mapping[str, type] = field(default_factory=dict)
    """The keys that tell this layout from later ones, with the types of their values."""
    tokens: str = "sentences"
    name: str = "doc_key"
    own_tokens: bool = False
    """The system tokenised a text itself, so its tokens need not be the key's."""

    def fits(self, record: Mapping[str, Any]) -> bool:
        marks = (isinstance(record.get(key), kind) for key, kind in self.beside.items())
        return self.clusters in record and all(marks)


_PIECES = {"subtoken_map": list}
_WL_COREF = Layout("span_clusters", "exclusive", tokens="cased_words", name="document_id")
_MAVERICK = Layout("clusters_token_offsets", "inclusive", tokens="tokens")

PREDICTED = {
    "SpanBERT": Layout("predicted_clusters", "pieces", _PIECES),
    "e2e-coref": Layout("predicted_clusters", "inclusive"),
    "wl-coref": _WL_COREF,
    "Maverick, from text": replace(
        _MAVERICK, beside={"clusters_char_offsets": list, "tokens": list}, own_tokens=True
    ),
    "Maverick, from tokens": _MAVERICK,
}
"""Layouts whose chains are a system's. Beside them, `clusters` is the gold of the input."""

EITHER = {
    "fastcoref, from text": Layout(
        "clusters", "characters", {"clusters_strings": list, "text": str}
    ),
    "fastcoref, from tokens": Layout(
        "clusters", "exclusive", {"clusters_strings": list, "text": list}, tokens="text"
    ),
    "SpanBERT's input": Layout("clusters", "pieces", _PIECES),
    "e2e-coref's input": Layout("clusters", "inclusive", {"sentences": list}),
    "wl-coref's input": replace(_WL_COREF, clusters="clusters", beside={"cased_words": list}),
    "AllenNLP, and plain chains": Layout("clusters", "inclusive"),
    "PreCo": Layout("mention_clusters", "exclusive", name="id"),
}
"""Layouts whose chains may be the gold or a system's."""

BY_PRODUCTS = frozenset(
    [
        *("clusters_strings", "word_clusters", "predicted_antecedents"),
        *("clusters_char_offsets", "clusters_token_text", "clusters_char_text"),
    ]
)
"""Keys of these layouts that look like other chains, and are not."""


def layout_of(record: Mapping[str, Any], response: bool, clusters: str | None) -> Layout | None:
    """The first layout that fits. A key of the user's choice is read like e2e-coref's."""
    layouts = [*PREDICTED.values(), *EITHER.values()] if response else [*EITHER.values()]
    if clusters is not None:
        layouts = [layout for layout in layouts if layout.clusters == clusters]
        layouts += [Layout(clusters, "pieces", _PIECES), Layout(clusters, "inclusive")]
    return next((layout for layout in layouts if layout.fits(record)), None)
