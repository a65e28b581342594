"""Time cort-like's training on ds4, in CPU time, with parses given.

python benchmark/speed/cort_training.py
"""

import time

import corefbench
from corefbench_systems.cort import CortLike
from corefbench_systems.linking import corpus
from corefbench_systems.syntax import mentions


def main() -> None:
    split = corefbench.load_dataset("ds4", "train")
    CortLike().fit(split, seed=0)
    # Only the parses and the machine code stay ready.
    for kept in corpus._slot, corpus.gold_entities, mentions._placed:
        kept.cache_clear()
    mentions._analyses.clear()
    start = time.process_time()
    CortLike().fit(split, seed=0)
    rate = len(split.entries) / (time.process_time() - start)
    print(f"cort-like {rate:6.0f} stories a second, from finding the mentions to the weights")


if __name__ == "__main__":
    main()
