"""Time the DMN's pair scores with shared encodings against encoding each pair, in CPU time.

python benchmark/speed/dmn_pairs.py [--passages N]
"""

import argparse
import time
from collections.abc import Callable

import torch
from torch import Tensor

import corefbench
from corefbench import Span
from corefbench_systems.dmn.batches import Texts
from corefbench_systems.dmn.labels import entities_of
from corefbench_systems.dmn.network import Network
from corefbench_systems.dmn.options import DMNOptions
from corefbench_systems.dmn.windows import Window

PAIRS_AT_ONCE = 64


def once(network: Network, texts: Texts, window: Window) -> Tensor:
    """What the system does, though here without batching passages together."""
    batch = texts.batch([window])
    return network.pairs(batch, network.reader(batch))[0]


def each_pair(network: Network, texts: Texts, window: Window) -> Tensor:
    """Every pair is an example of its own, with its text, highlight and question. In batches."""
    every = torch.arange(len(window.mentions))
    answers = []
    for pairs in torch.cartesian_prod(every, every).split(PAIRS_AT_ONCE):
        batch = texts.batch([window] * len(pairs))
        answers.append(network.answers(batch, network.reader(batch), *pairs.split(1, 1)))
    logits = torch.cat(answers).view(len(every), -1)
    return (logits + logits.T) / 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=20, help="how many to score")
    limit = parser.parse_args().passages
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    torch.manual_seed(0)
    dev = corefbench.load_dataset("litbank-passages", "dev")
    texts = Texts(dev.documents, torch.device("cpu"))
    windows = [
        Window(index, Span(0, len(entry.document.tokens)), list(entities_of(entry)))
        for index, entry in enumerate(dev.entries[:limit])
        if entry.chains
    ]
    # The time does not depend on the weights, so they need no training.
    network = Network(DMNOptions()).eval()

    def timed(way: Callable[[Network, Texts, Window], Tensor]) -> tuple[float, Tensor]:
        way(network, texts, windows[0])
        start = time.process_time()
        logits = torch.cat([way(network, texts, window).flatten() for window in windows])
        return time.process_time() - start, logits

    (fast, ours), (slow, plain) = timed(once), timed(each_pair)
    torch.testing.assert_close(ours, plain)
    print(f"{len(windows)} passages, {len(ours):,} ordered pairs, the same logits both ways")
    print(f"encoding each pair  {1000 * slow / len(windows):7.1f} ms a passage")
    print(f"encoding once       {1000 * fast / len(windows):7.1f} ms a passage")
    print(f"ratio               {slow / fast:7.1f}× as fast")


if __name__ == "__main__":
    main()
