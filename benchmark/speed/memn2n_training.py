"""Time MemN2N's training on ds4 against a plain PyTorch loop, in CPU time on one thread.

python benchmark/speed/memn2n_training.py [--plain-epochs N]
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import torch
from torch.nn.functional import cross_entropy, embedding

from corefbench import Split
from corefbench_datasets.stories import DS4
from corefbench_systems.memn2n import MemN2N
from corefbench_systems.memn2n.encoding import PADDING, Encoder, Stories
from corefbench_systems.memn2n.network import Network
from corefbench_systems.memn2n.options import MemN2NOptions
from corefbench_systems.memn2n.questions import encode_split
from corefbench_systems.memn2n.training import train


def train_plainly(encoder: Encoder, stories: Stories, options: MemN2NOptions) -> Network:
    """The usual eager loop, given its best: data padded beforehand, and fused Adam."""
    rng = np.random.default_rng(0)
    network = Network(encoder, options, rng)
    length = encoder.sentence_length
    sentences = torch.zeros(len(stories.starts) - 1, length, dtype=torch.int64)
    for row, words in zip(sentences, np.split(stories.words, stories.starts[1:-1]), strict=True):
        row[: len(words)] = torch.from_numpy(words)
    memories, questions = sentences[stories.memories], sentences[stories.questions[:, 0]]
    answers = torch.from_numpy(stories.answers)
    position = 1 + 4 * (torch.arange(1, length + 1)[:, None] - length / 2) / length * network.slopes
    tensors = list(network.parameters())
    story, question, temporal, transition, output = tensors
    adam = torch.optim.Adam(tensors, options.learning_rate, fused=True)
    for _ in range(options.epochs):
        for batch in torch.from_numpy(rng.permutation(len(answers))).split(options.batch_size):
            memory = (embedding(memories[batch], story, PADDING) * position).sum(2) + temporal
            state = (embedding(questions[batch], question, PADDING) * position).sum(1)
            for _ in range(options.hops):
                weights = (memory * state[:, None]).sum(2).softmax(1)
                state = state @ transition + (memory * weights[:, :, None]).sum(1)
            adam.zero_grad()
            cross_entropy(state @ output.T, answers[batch], reduction="sum").backward()
            for tensor in tensors:
                tensor.grad *= (options.max_gradient_norm / tensor.grad.norm()).clamp(max=1)
            adam.step()
    return network


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plain-epochs", type=int, default=10, help="epochs of PyTorch to time")
    brief = MemN2NOptions(epochs=parser.parse_args().plain_epochs)
    full, once = MemN2NOptions(), MemN2NOptions(epochs=1)
    torch.set_num_threads(1)
    split = Split(tuple(DS4().load("train")))
    questions = tuple(entry.examples[0].question for entry in DS4().load("test"))
    encoder, stories = encode_split(split, full.memory_size)

    def job() -> None:
        system = MemN2N()
        system.fit(split, seed=0)
        list(system.predict(questions))

    # One epoch of each loop warms it up, and shows that the two do the same work.
    ours, plain = train(encoder, stories, once, seed=0), train_plainly(encoder, stories, once)
    (batch,) = ours.batches(stories, np.arange(len(stories.answers)), len(stories.answers))
    losses = [network.loss(batch).item() / len(stories.answers) for network in (ours, plain)]
    print(f"loss after one epoch: numba {losses[0]:.4f}, plain PyTorch {losses[1]:.4f}")

    slow = seconds(lambda: train_plainly(encoder, stories, brief)) / brief.epochs
    fast = seconds(lambda: train(encoder, stories, full, seed=0)) / full.epochs
    print(f"plain PyTorch  {1000 * slow:7.1f} ms an epoch, over {brief.epochs} epochs")
    print(f"numba          {1000 * fast:7.1f} ms an epoch, over {full.epochs} epochs")
    print(f"ratio          {slow / fast:7.1f}× as fast per core")
    job()
    print(f"a further seed's fit and predict: {seconds(job) / (fast * full.epochs):.2f}× its loop")


if __name__ == "__main__":
    main()
