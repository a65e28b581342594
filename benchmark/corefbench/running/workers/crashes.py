"""Say what went wrong in a plugin, and in which line of its own code."""

import re
import traceback
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from corefbench.errors import CorefbenchError
from corefbench.plugins.imports import is_installed
from corefbench.plugins.registry import PluginError
from corefbench.running.workers.task import Failure

_HARNESS = __file__.removesuffix("running/workers/crashes.py")
_DUMP = re.compile(r"^Current thread .*\n((?:  .*\n)+)", re.M)
_FRAME = re.compile(r'File "(.*)", line (\d+)')


def failure_of(error: BaseException) -> Failure:
    if isinstance(error, CorefbenchError):
        return Failure(str(error), refused=not isinstance(error, PluginError))
    cause = str(error)
    if isinstance(error, MemoryError) and not cause:
        cause = "memory ran out"
    frames = reversed(traceback.extract_tb(error.__traceback__))
    place = _place((frame.filename, frame.lineno) for frame in frames)
    return Failure(
        f"{type(error).__name__}: {cause}{place}", "".join(traceback.format_exception(error))
    )


def last_place(output: str) -> str:
    """From the stack that `faulthandler` printed as a process died."""
    dumps = _DUMP.findall(output)
    return _place(_FRAME.findall(dumps[-1])) if dumps else ""


def _place(innermost_first: Iterable[tuple[str, object]]) -> str:
    """The user's own code if the stack has any, or else the library's."""
    frames = [f for f in innermost_first if not f[0].startswith((_HARNESS, "<frozen", "<string"))]
    if not frames:
        return ""
    file, line = next((frame for frame in frames if not is_installed(frame[0])), frames[0])
    with suppress(OSError):
        file = file.removeprefix(f"{Path.cwd()}/")
    return f" (at {file}:{line})"
