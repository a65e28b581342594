"""Compiling with numba, with the machine code kept in the cache folder.

numba's own place for it is beside the source, which may be read-only.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
from filelock import FileLock

from corefbench_systems.cache_folders import NUMBA

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., object])

# The loops allocate nothing, so they can do without reference counts on their array views.
COMPILER_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    jit = numba.njit(no_cpython_wrapper=True, forceinline=True, **COMPILER_OPTIONS)
    return cast(Function, jit(function))


def compiled_entry(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile a function that Python calls, with positional arguments, on its first call."""

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return compile_cached(function, tuple(map(numba.typeof, arguments)))(*arguments)

    return cast(Callable[Parameters, Result], call)


@cache
def compile_cached(function: Callable[..., object], signature: tuple[object, ...]) -> Any:
    """The function for these argument types. It may use the modules beside it, and `linking`."""
    package = Path(inspect.getfile(function)).parent
    # numba notices a change to the function's own file, but not to the files whose functions
    # and constants it compiles in.
    shared = Path(__file__).with_name("linking")
    files = {Path(__file__), *package.glob("*.py"), *shared.glob("*.py")}
    sources = b"".join(path.read_bytes() for path in sorted(files))
    folder = NUMBA.path / f"{package.name}-{hashlib.sha256(sources).hexdigest()[:16]}"
    folder.mkdir(parents=True, exist_ok=True)
    # One process compiles, and the others wait and load its result. Not `build_once`: the folder
    # grows by a file for each signature and processor, and only numba knows which it has.
    with FileLock(folder / "lock"):
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            return numba.njit(signature, cache=True, **COMPILER_OPTIONS)(function)
        finally:
            numba.config.CACHE_DIR = usual
