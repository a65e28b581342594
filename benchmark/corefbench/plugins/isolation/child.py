"""The harness's end of a child process: lines go in on standard input and come back on a pipe."""

import contextlib
import os
import selectors
import subprocess
from collections.abc import Mapping, Sequence

from corefbench.errors import CorefbenchError, describe_exit

LONGEST_REPLY = 64 << 20
_CHUNK = 1 << 16
_GRACE_SECONDS = 2


class Output:
    """Passes what a child prints on to standard error, and remembers how it ends.

    In a worker, that is the file from which a failed job's last output is read, also when the
    worker is killed for its timeout.
    """

    def __init__(self) -> None:
        self._tail = b""

    def add(self, chunk: bytes) -> None:
        self._tail = (self._tail + chunk)[-4000:]
        with contextlib.suppress(OSError):
            os.write(2, chunk)

    @property
    def last_line(self) -> str:
        lines = self._tail.decode(errors="replace").strip().splitlines()
        return "".join(filter(str.isprintable, lines[-1].strip()))[:400] if lines else ""


class Child:
    """A running program. It stays in our process group, so whatever kills that kills it."""

    def __init__(self, command: Sequence[str], variables: Mapping[str, str]) -> None:
        self._replies, theirs = os.pipe()
        try:
            self._process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs],
                env={**variables, "COREFBENCH_REPLIES": f"/dev/fd/{theirs}"},
            )
        except OSError as error:
            os.close(self._replies)
            raise CorefbenchError(f"cannot start {command[0]}: {error.strerror}") from None
        finally:
            os.close(theirs)
        assert self._process.stdin and self._process.stdout
        self._requests = self._process.stdin
        os.set_blocking(self._requests.fileno(), False)
        self._pipes = selectors.DefaultSelector()
        self._pipes.register(self._replies, selectors.EVENT_READ)
        self._pipes.register(self._process.stdout, selectors.EVENT_READ)
        self._unsent = bytearray()
        self._received = bytearray()
        self._output = Output()

    def send(self, line: bytes) -> None:
        """Queue a line. It is written while `receive` waits, so no full pipe can block us."""
        if not self._unsent:
            self._pipes.register(self._requests, selectors.EVENT_WRITE)
        self._unsent += line + b"\n"

    def receive(self) -> bytes:
        """The next line on the reply pipe."""
        searched = 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            if searched > LONGEST_REPLY:
                raise self.fault(f"sent a reply of more than {LONGEST_REPLY >> 20} MB")
            # Its own children may keep the pipes open, so their end is no sign of its end.
            ended = self._process.poll() is not None
            self._pump(0 if ended else 0.1)
            if ended and len(self._received) == searched:
                raise self.fault(f"{describe_exit(self._process.returncode)} before it replied")
        line = bytes(self._received[:end])
        del self._received[: end + 1]
        return line

    def finish(self) -> None:
        """Send it nothing, and wait for its end, which must be a success."""
        self._requests.close()
        while self._process.poll() is None:
            self._pump(0.1)
        self._pump(0)
        if self._process.returncode:
            raise self.fault(describe_exit(self._process.returncode))

    def fault(self, what: str) -> CorefbenchError:
        """The error that says what the program did, and what it printed last."""
        self._pump(0)
        if last := self._output.last_line:
            what += f"; its last output: {last}"
        return CorefbenchError(f"the program {what}")

    def close(self) -> None:
        """End its input, which asks it to exit, and kill it if it does not."""
        with self._pipes, self._process:
            try:
                self._requests.close()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._process.wait(_GRACE_SECONDS)
            finally:
                self._process.kill()
                os.close(self._replies)

    def _pump(self, seconds: float) -> None:
        for pipe, _ in self._pipes.select(seconds):
            if pipe.fileobj is self._requests:
                self._write()
            elif not (chunk := os.read(pipe.fd, _CHUNK)):
                self._pipes.unregister(pipe.fileobj)
            elif pipe.fd == self._replies:
                self._received += chunk
            else:
                self._output.add(chunk)

    def _write(self) -> None:
        try:
            del self._unsent[: os.write(self._requests.fileno(), self._unsent[:_CHUNK])]
        except BrokenPipeError:
            self._unsent.clear()
        if not self._unsent:
            self._pipes.unregister(self._requests)
