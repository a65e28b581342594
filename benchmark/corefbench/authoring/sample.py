"""What `corefbench check` asks: a few items of a dataset, and texts that trip systems up."""

import re

from corefbench.data.annotation import Annotated, Split
from corefbench.data.items import annotate
from corefbench.errors import CorefbenchError
from corefbench.formats.tokenise import tokenise
from corefbench.running.planning.sources import Loaded
from corefbench.running.planning.splits import first_items

TRAINING_ITEMS = 200
TEST_ITEMS = 30

# Each text has one chain, in braces.
_AWKWARD = {
    "one-sentence": "{Mary} said that {she} had left.",
    "unseen-words": "{Zoë O'Brien-Núñez} paid €3.50 (cash!) 🙂.\n\n  Later {she} lost {her} way.",
    "no-names": "{the old kettle} fell, and {it} broke",
    "no-anaphor": "{John} slept.",
    "far-apart": f"{{Daniel}} went out. {'Sandra moved to the garden. ' * 60}{{He}} came back.",
}


def sample(source: Loaded, trainable: bool) -> tuple[Split | None, Split]:
    """What to train on, if anything, and what to predict."""
    train = None
    if trainable:
        if "train" not in source.names:
            raise CorefbenchError(f"{source.name} has no training split; give another --dataset")
        train = first_items(source.split("train"), TRAINING_ITEMS)
    items = first_items(source.split("test"), TEST_ITEMS).entries
    return train, Split((*items, *(_annotated(*awkward) for awkward in _AWKWARD.items())))


def _annotated(id: str, marked: str) -> Annotated:
    mentions = re.finditer("{.*?}", marked)
    # Each earlier mention has had two braces.
    ranges = [(m.start() - 2 * i, m.end() - 2 * (i + 1)) for i, m in enumerate(mentions)]
    document = tokenise(id, re.sub("[{}]", "", marked))
    return annotate(document, [filter(None, (document.span_at(*r) for r in ranges))])
