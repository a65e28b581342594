"""An epoch of training in numba: `Network.loss`, its gradient by hand, clipping and Adam.

Parameters and embedded sentences have their vectors along rows. Activations have a column for each
example, so that one operation serves the whole batch. `d_x` is the loss's gradient for x.
"""

import math
from typing import NamedTuple

from corefbench_systems.jit import compiled
from corefbench_systems.memn2n.algebra import (
    NEGLIGIBLE,
    add,
    add_product,
    clear,
    dot_columns,
    softmax_columns,
    tanh,
    transpose,
)
from corefbench_systems.memn2n.encoding import Floats, Integers, Stories
from corefbench_systems.memn2n.lanes import (
    WIDTH,
    assume_narrow,
    flush,
    load,
    spread,
    sqrt,
    store,
    total,
)

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8


class Tensor(NamedTuple):
    """A parameter, its last gradient before clipping, and Adam's moments."""

    value: Floats
    gradient: Floats
    mean: Floats
    variance: Floats


class Settings(NamedTuple):
    batch_size: int
    learning_rate: float
    max_gradient_norm: float
    tanh: bool
    mask: bool


class Embedded(NamedTuple):
    """The distinct sentences of a batch, each embedded once."""

    slots: Integers
    """The sentence in each slot of each example."""
    sentences: Integers
    """The sentence in each row of `vectors`."""
    rows: Integers
    """By sentence of the data: its row, if the batch has it."""
    vectors: Floats
    d_vectors: Floats
    slopes: Floats
    """`Network.slopes`, as one row."""


class Activations(NamedTuple):
    """Room for one batch, with the axes of each array."""

    memory: Floats  # slot, dimension, example
    d_memory: Floats  # dimension, example
    states: Floats  # hop + 1, dimension, example
    d_states: Floats
    scores: Floats  # hop, slot, example
    d_scores: Floats
    attention: Floats
    logits: Floats  # word, example
    d_logits: Floats
    as_rows: Floats  # slot, example, dimension


class Training(NamedTuple):
    tensors: tuple[Tensor, ...]
    x: Activations
    told: Embedded
    asked: Embedded
    stories: Stories
    settings: Settings


@compiled
def embed(
    out: Embedded, table: Floats, stories: Stories, sentences: Integers, batch: Integers
) -> int:
    """Embed sentences[batch], and return how many of them are distinct."""
    slots, count = sentences.shape[1], 0
    for b, example in enumerate(batch):
        for slot in range(slots):
            out.slots[b * slots + slot] = sentences[example, slot]
    filled = out.slots[: len(batch) * slots]
    # No branch: whether a sentence is new is too irregular for the CPU to predict.
    for place in range(len(filled) - 1, -1, -1):
        out.rows[filled[place]] = place
    for place, sentence in enumerate(filled):
        out.sentences[count] = sentence
        count += out.rows[sentence] == place
    for k in range(0, table.shape[1], WIDTH):
        slopes = load(out.slopes, 0, k)
        for row, sentence in enumerate(out.sentences[:count]):
            out.rows[sentence] = row
            vector = spread(0.0)
            for j in range(stories.starts[sentence], stories.starts[sentence + 1]):
                vector += load(table, stories.words[j], k) * (1 + stories.places[j] * slopes)
            store(out.vectors, row, k, vector)
            store(out.d_vectors, row, k, spread(0.0))
    return count


@compiled
def embed_backward(embedded: Embedded, d_table: Floats, stories: Stories, count: int) -> None:
    for k in range(0, d_table.shape[1], WIDTH):
        slopes = load(embedded.slopes, 0, k)
        for row, sentence in enumerate(embedded.sentences[:count]):
            d_vector = load(embedded.d_vectors, row, k)
            for j in range(stories.starts[sentence], stories.starts[sentence + 1]):
                add(d_table, stories.words[j], k, d_vector * (1 + stories.places[j] * slopes))


@compiled
def match(scores: Floats, memory: Floats, state: Floats) -> None:
    """scores[slot] = memory[slot] · state"""
    for b in range(0, state.shape[1], WIDTH):
        for slot in range(len(scores)):
            store(scores, slot, b, dot_columns(memory[slot], state, b))


@compiled
def read(out: Floats, memory: Floats, weights: Floats) -> None:
    """out = Σ weights[slot] memory[slot]"""
    for b in range(0, out.shape[1], WIDTH):
        for k in range(0, len(out), 4):
            first = second = third = fourth = spread(0.0)
            for slot in range(len(weights)):
                weight, vectors = load(weights, slot, b), memory[slot]
                first += weight * load(vectors, k, b)
                second += weight * load(vectors, k + 1, b)
                third += weight * load(vectors, k + 2, b)
                fourth += weight * load(vectors, k + 3, b)
            store(out, k, b, first)
            store(out, k + 1, b, second)
            store(out, k + 2, b, third)
            store(out, k + 3, b, fourth)


@compiled
def hops_forward(x: Activations, transition: Floats, squash: bool) -> None:
    dimension = len(transition)
    for hop in range(len(x.scores)):
        state, following = x.states[hop][:dimension], x.states[hop + 1][:dimension]
        scores = x.scores[hop]
        match(scores, x.memory, state)
        if squash:
            for b in range(0, scores.shape[1], WIDTH):
                for slot in range(len(scores)):
                    store(scores, slot, b, tanh(load(scores, slot, b)))
        softmax_columns(x.attention[hop], scores)
        read(following, x.memory, x.attention[hop])
        add_product(following, transition.T, state)


@compiled
def hops_backward(x: Activations, transition: Tensor, size: int, squash: bool) -> None:
    """From the last of `d_states`, find the others, `d_scores` and the transition's gradient."""
    dimension = len(transition.value)
    for hop in range(len(x.scores) - 1, -1, -1):
        d_state, d_following = x.d_states[hop][:dimension], x.d_states[hop + 1][:dimension]
        attention, scores, d_scores = x.attention[hop], x.scores[hop], x.d_scores[hop]
        match(d_scores, x.memory, d_following)
        for b in range(0, size, WIDTH):
            expected = spread(0.0)
            for slot in range(len(scores)):
                expected += load(attention, slot, b) * load(d_scores, slot, b)
            for slot in range(len(scores)):
                d_score = load(attention, slot, b) * (load(d_scores, slot, b) - expected)
                if squash:
                    d_score = d_score * (1 - load(scores, slot, b) * load(scores, slot, b))
                store(d_scores, slot, b, flush(d_score, NEGLIGIBLE))
        read(d_state, x.memory, d_scores)
        add_product(d_state, transition.value, d_following)
        transpose(x.as_rows[0], x.d_states[hop + 1])
        add_product(transition.gradient, x.states[hop], x.as_rows[0][:size])


@compiled
def memory_backward(x: Activations, slot: int, dimension: int) -> None:
    """Find one slot's `d_memory`. At every hop, a memory vector is both a key and a value."""
    for b in range(0, x.d_memory.shape[1], WIDTH):
        for k in range(0, dimension, 4):
            first = second = third = fourth = spread(0.0)
            for hop in range(len(x.scores)):
                d_score, weight = load(x.d_scores[hop], slot, b), load(x.attention[hop], slot, b)
                state, d_state = x.states[hop], x.d_states[hop + 1]
                first += d_score * load(state, k, b) + weight * load(d_state, k, b)
                second += d_score * load(state, k + 1, b) + weight * load(d_state, k + 1, b)
                third += d_score * load(state, k + 2, b) + weight * load(d_state, k + 2, b)
                fourth += d_score * load(state, k + 3, b) + weight * load(d_state, k + 3, b)
            store(x.d_memory, k, b, first)
            store(x.d_memory, k + 1, b, second)
            store(x.d_memory, k + 2, b, third)
            store(x.d_memory, k + 3, b, fourth)


@compiled
def cross_entropy(x: Activations, stories: Stories, batch: Integers, mask: bool) -> None:
    """From `logits`, find `d_logits`."""
    if mask:
        for b in range(0, x.logits.shape[1], WIDTH):
            for word in range(len(x.logits)):
                store(x.d_logits, word, b, spread(-math.inf))
        for b, example in enumerate(batch):
            x.d_logits[stories.answers[example], b] = x.logits[stories.answers[example], b]
            for sentence in stories.memories[example]:
                for j in range(stories.starts[sentence], stories.starts[sentence + 1]):
                    x.d_logits[stories.words[j], b] = x.logits[stories.words[j], b]
    softmax_columns(x.d_logits, x.d_logits if mask else x.logits)
    for b, example in enumerate(batch):
        x.d_logits[stories.answers[example], b] -= 1


@compiled
def update(tensor: Tensor, settings: Settings, step: int) -> None:
    """Clip the gradient and take a step of Adam."""
    rows, columns = tensor.value.shape
    squares = spread(0.0)
    for k in range(0, columns, WIDTH):
        for row in range(rows):
            gradient = flush(load(tensor.gradient, row, k), NEGLIGIBLE)
            squares += gradient * gradient
    clip = min(1.0, settings.max_gradient_norm / math.sqrt(total(squares)))
    correction = math.sqrt(1 - BETA_2**step)
    rate = settings.learning_rate * correction / (1 - BETA_1**step)
    for k in range(0, columns, WIDTH):
        for row in range(rows):
            gradient = flush(clip * load(tensor.gradient, row, k), NEGLIGIBLE)
            mean = BETA_1 * load(tensor.mean, row, k) + (1 - BETA_1) * gradient
            variance = BETA_2 * load(tensor.variance, row, k) + (1 - BETA_2) * gradient * gradient
            store(tensor.mean, row, k, flush(mean, NEGLIGIBLE))
            store(tensor.variance, row, k, flush(variance, NEGLIGIBLE * NEGLIGIBLE))
            add(tensor.value, row, k, -rate * mean / (sqrt(variance) + EPSILON * correction))


def run_epoch(training: Training, order: Integers, step: int) -> int:
    """Train on the examples in `order`. `step` counts Adam's steps; return its new value."""
    return _run_batches(training, order, step)


def run_narrow_epoch(training: Training, order: Integers, step: int) -> int:
    """The same, but quicker, for a dimension and a batch size of at most WIDTH."""
    assume_narrow(training)
    return _run_batches(training, order, step)


@compiled
def _run_batches(training: Training, order: Integers, step: int) -> int:
    tensors, x, told, asked, stories, settings = training
    story, question, temporal, transition, output = tensors
    hops, (slots, columns), dimension = len(x.scores), temporal.value.shape, len(transition.value)
    rows = x.as_rows[0]
    for start in range(0, len(order), settings.batch_size):
        batch = order[start : start + settings.batch_size]
        size = len(batch)
        for tensor in tensors:
            clear(tensor.gradient)

        told_count = embed(told, story.value, stories, stories.memories, batch)
        asked_count = embed(asked, question.value, stories, stories.questions, batch)
        for k in range(0, columns, WIDTH):
            for b in range(size):
                store(rows, b, k, load(asked.vectors, asked.rows[asked.slots[b]], k))
        transpose(x.states[0], rows)
        for slot in range(slots):
            for k in range(0, columns, WIDTH):
                age = load(temporal.value, slot, k)
                for b in range(size):
                    row = told.rows[told.slots[b * slots + slot]]
                    store(rows, b, k, load(told.vectors, row, k) + age)
            transpose(x.memory[slot], rows)
        hops_forward(x, transition.value, settings.tanh)
        last, d_last = x.states[hops][:dimension], x.d_states[hops][:dimension]
        clear(x.logits)
        add_product(x.logits, output.value, last)

        cross_entropy(x, stories, batch, settings.mask)
        transpose(rows, x.states[hops])
        add_product(output.gradient, x.d_logits, rows[:size])
        clear(d_last)
        add_product(d_last, output.value.T, x.d_logits)
        hops_backward(x, transition, size, settings.tanh)
        transpose(rows, x.d_states[0])
        for k in range(0, columns, WIDTH):
            for b in range(size):
                add(asked.d_vectors, asked.rows[asked.slots[b]], k, load(rows, b, k))
        for slot in range(slots):
            memory_backward(x, slot, dimension)
            transpose(x.as_rows[slot], x.d_memory)
        for k in range(0, columns, WIDTH):
            for b in range(size):
                for slot in range(slots):
                    d_memory = load(x.as_rows[slot], b, k)
                    add(temporal.gradient, slot, k, d_memory)
                    add(told.d_vectors, told.rows[told.slots[b * slots + slot]], k, d_memory)
        embed_backward(told, story.gradient, stories, told_count)
        embed_backward(asked, question.gradient, stories, asked_count)

        step += 1
        for tensor in tensors:
            update(tensor, settings, step)
    return step
