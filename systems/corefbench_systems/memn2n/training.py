"""Training with either loop. Both get the same first weights and order of examples from a seed.

To train on other data, give plain triples of tokens:

    triples = [Triple([("Mary", "went", "home", ".")], ("Where", "is", "Mary", "?"), "home")]
    encoder = Encoder.fit(triples, options.memory_size)
    network = train(encoder, encoder.encode(triples), options, seed=0)
    words = [encoder.vocabulary[word] for word, _ in network.answer(encoder.encode(triples))]
"""

from collections.abc import Callable

import numpy as np
import torch

from corefbench import CorefbenchError
from corefbench_systems.memn2n.encoding import Encoder, Integers, Stories
from corefbench_systems.memn2n.network import OVERFLOW, Network
from corefbench_systems.memn2n.options import MemN2NOptions


class TorchTrainer:
    def __init__(self, network: Network, stories: Stories) -> None:
        self.network = network
        self.stories = stories
        self.adam = torch.optim.Adam(network.parameters(), network.options.learning_rate)

    def run_epoch(self, order: Integers) -> None:
        options = self.network.options
        for batch in self.network.batches(self.stories, order, options.batch_size):
            self.adam.zero_grad()
            torch.autograd.backward(self.network.loss(batch))
            for tensor in self.network.parameters():
                torch.nn.utils.clip_grad_norm_(tensor, options.max_gradient_norm)
            self.adam.step()


def train(
    encoder: Encoder,
    stories: Stories,
    options: MemN2NOptions,
    seed: int,
    progress: Callable[[float], None] = lambda share: None,
) -> Network:
    device = torch.device(options.device)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise CorefbenchError(f"device is {options.device!r}, but torch finds no such GPU")
    rng = np.random.default_rng(seed)
    network = Network(encoder, options, rng).to(device)
    if options.trainer == "torch" or device.type != "cpu":
        run_epoch = TorchTrainer(network, stories).run_epoch
    else:
        from corefbench_systems.memn2n.compiled import NumbaTrainer

        run_epoch = NumbaTrainer(network, stories).run_epoch
    for epoch in range(1, options.epochs + 1):
        run_epoch(rng.permutation(len(stories.answers)))
        progress(epoch / options.epochs)
    if not all(tensor.isfinite().all() for tensor in network.parameters()):
        raise CorefbenchError(OVERFLOW)
    return network
