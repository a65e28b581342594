"""Connect to a Dask scheduler, or say in one line why that fails."""

import asyncio
import contextlib
import logging
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from importlib import metadata
from typing import Any

import distributed

from corefbench.errors import CorefbenchError

CONNECT_SECONDS = 5


@contextlib.contextmanager
def connect(scheduler: object) -> Iterator[Any]:
    """A client for an address. A client that is given stays open."""
    if isinstance(scheduler, distributed.Client):
        if scheduler.asynchronous or scheduler.status != "running":
            raise CorefbenchError("the Dask client must be open, and not asynchronous")
        yield scheduler
        return
    if not isinstance(scheduler, str) or not scheduler.strip():
        raise CorefbenchError(
            f"scheduler cannot be {scheduler!r}: give an address, as in tcp://HOST:8786, "
            "or a distributed.Client"
        )
    try:
        client = _dial(scheduler)
    # A malformed address, TLS settings and the network each raise errors of several kinds.
    except Exception as error:
        if not isinstance(error, OSError | ValueError):
            require_same_dask(f"the Dask scheduler at {scheduler}", _scheduler_dask(scheduler))
        # A timeout has no message.
        cause = " ".join(str(error.__cause__ or error).split()) or "it does not answer"
        raise CorefbenchError(
            f"cannot reach a Dask scheduler at {scheduler}: {cause.rpartition('>: ')[2]}"
        ) from error
    # Dask logs tracebacks when a scheduler goes, and we say that in one line.
    dask_log = logging.getLogger("distributed.client")
    level = dask_log.level
    dask_log.setLevel(logging.CRITICAL)
    try:
        yield client
    finally:
        with contextlib.suppress(OSError):
            client.close(timeout=CONNECT_SECONDS)
        dask_log.setLevel(level)


def require_same_dask(where: str, version: str | None) -> None:
    """Call it once something has failed, since some releases of Dask do work together."""
    here = metadata.version("distributed")
    if version not in (None, here):
        raise CorefbenchError(
            f"distributed is {version} on {where}, but {here} here, and they"
            " do not work together; install the same dask and distributed on every machine"
        )


def worker_dask(client: Any, address: str) -> str | None:
    """It asks without a task, which a worker of another release may die of."""
    with contextlib.suppress(Exception):
        ask = partial(client.scheduler.broadcast, msg={"op": "versions"}, workers=[address])
        replies = client.sync(ask, callback_timeout=CONNECT_SECONDS)
        return str(replies[address]["packages"]["distributed"])
    return None


def _scheduler_dask(address: str) -> str | None:
    dask: Any = distributed

    async def ask() -> Any:
        security = dask.Security().get_connection_args("client")
        async with dask.rpc(address, connection_args=security) as scheduler:
            return await scheduler.versions()

    # In a thread, since a notebook's has an event loop already.
    with contextlib.suppress(Exception), ThreadPoolExecutor() as pool:
        reply = pool.submit(asyncio.run, asyncio.wait_for(ask(), CONNECT_SECONDS)).result()
        return str(reply["packages"]["distributed"])
    return None


class _Client(distributed.Client):
    def __del__(self) -> None:
        """`connect` closes it. One that failed to start would hang here, and print a traceback."""


def _dial(address: str) -> Any:
    """In a thread, because Dask waits for ever for a port that is open but silent."""
    dialled: Future[Any] = Future()

    def dial() -> None:
        try:
            client = _Client(  # type: ignore[no-untyped-call]
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
            dialled.set_result(client)
        except Exception as error:
            dialled.set_exception(error)

    threading.Thread(target=dial, daemon=True).start()
    if not wait([dialled], 2 * CONNECT_SECONDS).done:
        raise TimeoutError
    return dialled.result()
