"""Record what a job reads, by Python's audit events. docs/store.md says what they miss."""

import os
import re
import sys
import threading
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Any

from corefbench.plugins.imports import is_installed
from corefbench.store.contents import ABSENT, FOLDER, Stamp, absolute, content, stamp
from corefbench.store.reads import Reads, listing, version_of

_NOT_FILES = ("/proc/", "/sys/", "/dev/fd/", "/dev/std")
_PLUMBING = frozenset(["os", "genericpath", "posixpath", "pathlib", "glob", __name__])
# These look through every folder on sys.path, or for the source of every module.
_MACHINERY = (
    *("importlib", "_frozen_importlib", "zipimport.", "pkg_resources.", "inspect.", "linecache."),
    "corefbench.plugins.registry.",
)


class Watch:
    """The reads of all the jobs of one system in this process, since a job may cache for the next.

    `covered` are the files that the key has already. `wrote` is told of a write before it happens.
    """

    def __init__(self, covered: Container[str], wrote: Callable[[str], None]) -> None:
        self._covered, self._wrote = covered, wrote
        self._folder = absolute(".")
        self._uses_folder = False
        self._ignored: tuple[str, ...] = _NOT_FILES
        self._opened: dict[str, Stamp | None] = {}
        self._checked: dict[str, Stamp | str] = {}
        self._listings: dict[str, list[str]] = {}
        self._written: set[str] = set()
        self._replaced: set[str] = set()
        """Files whose whole content is the job's own."""
        self._made: set[str] = set()
        """Those of them that it made for want of one, and would use if it were there."""
        self._modules = set(sys.modules)
        self._inherited = Reads()
        self._hashes: dict[tuple[str, object], str] = {}

    @property
    def size(self) -> int:
        """It grows with each new read."""
        files = len(self._opened) + len(self._checked) + len(self._listings) + len(self._made)
        return files + len(sys.modules)

    def ignore(self, folders: Iterable[str | os.PathLike[str]]) -> None:
        spellings = {name for f in folders for name in (absolute(f), os.path.realpath(f))}
        self._ignored = tuple({*self._ignored, *(f"{name}/" for name in spellings)})

    def inherit(self, reads: Reads) -> None:
        """A job that loads a kept model depends on what its training read."""
        self._inherited = self._inherited.plus(reads)

    def reads(self, known_packages: Container[str]) -> tuple[Reads, list[str], list[str]]:
        """Also the files that changed since it opened them, and since it looked at them."""
        with paused():
            opened = {
                p: s for p, s in self._opened.copy().items() if not p.startswith(self._ignored)
            }
            checked = {
                path: state
                for path, state in self._checked.copy().items()
                if path not in self._written and not path.startswith(self._ignored)
            }
            made = {path: state for path in self._made.copy() if (state := stamp(path))}
            files = {path: self._hash(path, state) for path, state in (made | opened).items()}
            states = {p: s if isinstance(s, str) else self._hash(p, s) for p, s in checked.items()}
            depends = files or states or self._listings
            reads = Reads(
                files=files,
                checked=states,
                listings=self._listings.copy(),
                packages={top: version_of(top) for top in self._packages(known_packages)},
                folder=self._folder if depends and self._uses_folder else None,
            )
            return reads.plus(self._inherited), _changed(opened), _changed(checked)

    def _hash(self, path: str, state: Stamp | None) -> str:
        if (path, state) not in self._hashes:
            self._hashes[path, state] = content(path)
        return self._hashes[path, state]

    def _packages(self, known: Container[str]) -> Iterator[str]:
        for name in sorted(sys.modules.keys() - self._modules):
            if "." not in name and name not in known:
                spec = getattr(sys.modules.get(name), "__spec__", None)
                # Not what another package carries inside itself.
                if spec and re.search(rf"-packages/{re.escape(name)}[./]", spec.origin or ""):
                    yield name

    def on_open(self, given: object, mode: object = None, flags: int = os.O_RDONLY) -> None:
        if not (path := self._path(given)):
            return
        if "/__pycache__/" in path:
            if flags & os.O_ACCMODE == os.O_RDONLY:
                # Bytecode hides which source was used, and can miss a quick edit of it.
                raise _NoBytecodeError(path)
            return
        state = stamp(path)
        if flags & (os.O_TRUNC | os.O_EXCL) or (flags & os.O_CREAT and not state):
            self._write(path, whole=not flags & os.O_APPEND)
            return
        if flags & os.O_ACCMODE != os.O_WRONLY:
            self._read(path, state)
        if flags & os.O_ACCMODE != os.O_RDONLY:
            self._write(path, whole=False)

    def on_stat(self, given: object, *_: object) -> None:
        path = self._path(given, looking=True)
        if not path or path in self._covered or path in self._opened or path in self._checked:
            return
        # Libraries look in vain for settings of their own in many places.
        if (state := stamp(path)) or not is_installed(_caller()[1]):
            self._checked[path] = state or content(path)
            self._note(given, path)

    def on_listing(self, given: object) -> None:
        path = self._path("." if given is None else given, looking=True)
        if path and path not in self._listings:
            self._listings[path] = listing(path)
            self._note(given, path)

    def on_import(self, module: str, file: str | None, *_: object) -> None:
        """Only a compiled extension comes with its file, which no `open` shows."""
        self.on_open(file)

    def on_rename(self, source: object, target: object, *folders: object) -> None:
        if all(folder in (None, -1) for folder in folders):
            for path in filter(None, map(self._path, (source, target))):
                self._write(path, whole=True)

    def on_mkdir(self, given: object, mode: int, folder: int | None) -> None:
        if folder in (None, -1) and (path := self._path(given)):
            self._write(path, whole=False)

    def on_temporary(self, path: str) -> None:
        self.ignore([os.fsdecode(path)])

    def _read(self, path: str, state: Stamp | None) -> None:
        if path in self._replaced:
            parents = (path[:index] for index, c in enumerate(path) if c == "/")
            if any(self._checked.get(parent) == ABSENT for parent in parents):
                self._made.add(path)
        elif path not in self._covered and path not in self._opened:
            if state:
                self._opened[path] = state
                self._checked.pop(path, None)
            elif content(path) != FOLDER:
                self._checked.setdefault(path, ABSENT)

    def _write(self, path: str, whole: bool) -> None:
        if whole:
            self._replaced.add(path)
            if self._checked.get(path) == ABSENT:
                self._made.add(path)
        if path not in self._written:
            self._written.add(path)
            self._wrote(path)

    def _path(self, given: Any, looking: bool = False) -> str | None:
        if not isinstance(given, str | bytes | os.PathLike):
            return None
        path = absolute(os.fsdecode(given))
        if f"{path}/".startswith(self._ignored) or is_installed(path):
            return None
        if looking and f"{_caller()[0]}.".startswith(_MACHINERY):
            return None
        if not looking and path not in self._covered and "/__pycache__/" not in path:
            self._note(given, path)
        return path

    def _note(self, given: Any, path: str) -> None:
        relative = not os.fsdecode(given or ".").startswith("/")
        self._uses_folder |= relative or f"{path}/".startswith(f"{self._folder}/")


class _NoBytecodeError(OSError):
    """Python then compiles the source."""


def _changed(states: dict[str, Any]) -> list[str]:
    return [path for path, was in states.items() if isinstance(was, tuple) and stamp(path) != was]


def _caller() -> tuple[str, str]:
    """The module and the file of the code that asked about a path."""
    frame = sys._getframe()
    while frame.f_back and str(frame.f_globals.get("__name__")).split("._")[0] in _PLUMBING:
        frame = frame.f_back
    name, file = frame.f_globals.get("__name__"), frame.f_globals.get("__file__")
    return str(name), str(file)


_HANDLERS: dict[str, Callable[..., None]] = {
    "open": Watch.on_open,
    "sqlite3.connect": Watch.on_stat,
    "ctypes.dlopen": Watch.on_stat,
    "corefbench.stat": Watch.on_stat,
    "os.listdir": Watch.on_listing,
    "os.scandir": Watch.on_listing,
    "import": Watch.on_import,
    "os.rename": Watch.on_rename,
    "os.mkdir": Watch.on_mkdir,
    "tempfile.mkdtemp": Watch.on_temporary,
    "tempfile.mkstemp": Watch.on_temporary,
}
_active: list[Watch] = []
_thread = threading.local()


@contextmanager
def paused() -> Iterator[None]:
    """For the harness's own reads, in this thread."""
    _thread.paused = True
    try:
        yield
    finally:
        _thread.paused = False


@contextmanager
def watching(watch: Watch) -> Iterator[None]:
    _active.append(watch)
    try:
        yield
    finally:
        _active.clear()


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _HANDLERS and _active and not getattr(_thread, "paused", False):
        # A path that cannot be one is for the call itself to refuse.
        with paused(), suppress(ValueError, FileNotFoundError):
            for watch in _active:
                _HANDLERS[event](watch, *arguments)


def install() -> None:
    """For the rest of the process's life."""
    plain = os.stat

    # Python has no event for this, and `if checkpoint.exists()` depends on a file too.
    @wraps(plain)
    def stat(path: Any, **options: Any) -> os.stat_result:
        if options.get("dir_fd") is None:
            _hook("corefbench.stat", (path,))
        return plain(path, **options)

    for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
        if plain in supported:
            supported.add(stat)
    os.stat = stat
    os.register_at_fork(after_in_child=_active.clear)
    sys.addaudithook(_hook)
