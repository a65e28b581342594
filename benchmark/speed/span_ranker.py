"""Time span-ranker-pre on a chapter and on a book, in CPU time on one thread.

python benchmark/speed/span_ranker.py [--words N]
"""

import argparse
import os
import resource
import tempfile
import time
from itertools import accumulate, cycle, takewhile

import torch

import corefbench
from corefbench import Document
from corefbench_systems.span_ranker import SpanRankerPre


def text_of(words: int, sentences: list[tuple[str, ...]]) -> Document:
    lengths = takewhile(lambda total: total <= words, accumulate(map(len, cycle(sentences))))
    return Document.from_sentences("book", [s for _, s in zip(lengths, cycle(sentences))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=60_000, help="the book's length")
    words = parser.parse_args().words
    torch.set_num_threads(1)
    documents = corefbench.load_dataset("litbank", "train").documents
    sentences = [sentence for document in documents for sentence in document.sentences]
    system = SpanRankerPre(SpanRankerPre.Options(device="cpu"))
    system.prepare()
    speeds = []
    with tempfile.TemporaryDirectory() as empty:
        # Encodings that were cached would hide most of the time.
        os.environ["COREFBENCH_CACHE"] = empty
        for text in (text_of(words // 10, sentences), text_of(words, sentences)):
            start = time.process_time()
            list(system.predict([text]))
            speeds.append(len(text.tokens) / (time.process_time() - start))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"{len(text.tokens):7,} words  {speeds[-1]:4.0f} a second  {peak:5.0f} MB")
    print(f"a word of the book takes {speeds[0] / speeds[1]:.2f}× as long as one of the chapter")


if __name__ == "__main__":
    main()
