"""What the two systems share: requests, their threads, and their cost."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from corefbench import CorefbenchError, Usage
from corefbench_systems.chat.options import EndpointOptions
from corefbench_systems.chat.prompts import response_format
from corefbench_systems.chat.replies import ItemError, Reply

if TYPE_CHECKING:
    from corefbench_systems.chat.endpoint import Endpoint

Request = dict[str, Any]
Remember = Callable[[object, Callable[[], tuple[Any, Usage]]], tuple[Any, Usage]]
T = TypeVar("T")
_SMALLEST_CONTEXT = 1024


def public_address(options: EndpointOptions) -> str:
    """Without the parts that may hold a key."""
    address = urlsplit(options.address)
    return f"{address.scheme}://{address.netloc.rpartition('@')[2].lower()}{address.path}"


def request_for(
    options: EndpointOptions,
    examples: Iterable[tuple[str, str]],
    prompt: str,
    schema: dict[str, Any],
) -> Request:
    """All that decides a reply. That includes the address: llama.cpp ignores the model's name."""
    messages = []
    for asked, answer in examples:
        messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": answer}]
    messages.append({"role": "user", "content": prompt})
    body = {"model": options.model, "messages": messages, **options.fields}
    if options.structured:
        body["response_format"] = response_format(schema)
    return {"address": public_address(options), "body": body}


def as_json(key: str, value: object) -> str:
    return json.dumps({key: value}, ensure_ascii=False)


def require_client() -> None:
    if find_spec("openai") is None:
        raise CorefbenchError(
            "openai is not installed; in a clone of corefbench, run: pip install '.[chat]'"
        )


def ask_all(
    items: Sequence[T],
    request_of: Callable[[T], Request],
    options: EndpointOptions,
    remember: Remember,
    progress: Callable[[float], None],
) -> Iterator[Reply]:
    """A reply for each item, in order. A fault of the job's waits for the replies under way."""
    from corefbench_systems.chat.endpoint import Endpoint

    endpoint, pool = Endpoint(options), ThreadPoolExecutor(options.concurrency)

    def ask(item: T) -> Reply:
        return _reply(request_of(item), endpoint, options, remember)

    try:
        futures = [pool.submit(ask, item) for item in items]
        for count, future in enumerate(as_completed(futures), 1):
            future.result()
            progress(count / len(futures))
    finally:
        endpoint.stop()
        pool.shutdown(cancel_futures=True)
        endpoint.close()
    return (future.result() for future in futures)


def _reply(
    request: Request, endpoint: "Endpoint", options: EndpointOptions, remember: Remember
) -> Reply:
    try:
        choice, usage = remember(request, lambda: endpoint.send(request["body"]))
    except ItemError as error:
        return Reply(None, None, error=error)
    if None not in (options.price_in, options.price_out, usage.tokens_in, usage.tokens_out):
        pairs = ((options.price_in, usage.tokens_in), (options.price_out, usage.tokens_out))
        usage = replace(usage, cost=sum((price or 0) * (n or 0) for price, n in pairs) / 1e6)
    reply = Reply.of(choice, usage)
    # Ollama drops the start of a prompt that is too long. A word is at least one token.
    words = sum(len(message["content"].split()) for message in request["body"]["messages"])
    if _SMALLEST_CONTEXT <= (usage.tokens_in or 0) < words:
        why = f"too long: the server read {usage.tokens_in:,} tokens of {words:,} words"
        return replace(reply, error=ItemError(why))
    return reply
