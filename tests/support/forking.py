"""Start a Python process by forking one that has done its imports.

The tests start some 800 workers and commands, and importing would be most of what each does. A fork
is a real process with its own pipes, session, environment and folder. The tutorial, the cluster and
the runs that get a signal start theirs from nothing. Forks share a hash seed, so a test that needs
another sets PYTHONHASHSEED.
"""

import ast
import gc
import importlib
import os
import pickle
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import types
from contextlib import contextmanager
from functools import partial
from pathlib import Path

WORKER = ["corefbench.running.workers.worker", "numpy.random"]
COMMAND = [
    *("corefbench.api", "corefbench.cli.app", "corefbench.reporting.report"),
    *("matplotlib.figure", "matplotlib.backends.backend_pdf", "scipy.special"),
]
LONGEST = 1 << 18


def read_at_start(environment):
    """A process in which one of these is to differ cannot be a fork."""
    return {k: v for k, v in environment.items() if k.startswith("PYTHON") or "_THREADS" in k}


class Forked(subprocess.Popen):
    """It runs `python -c CODE` or a script. A parent that the server forks reports its end."""

    def __init__(self, server, arguments, **options):
        self._server, self._parent = server, None
        self._session = options.get("start_new_session", False)
        super().__init__(arguments, **options)

    def _execute_child(self, arguments, program, before, close, kept, folder, environment, *rest):
        address, flags, variables = self._server
        environment = dict(environment or os.environ)
        other_flags = "-c" in arguments and arguments[1:-2] != flags
        if other_flags or read_at_start(environment) != variables:
            given = arguments, program, before, close, kept, folder, environment
            return super()._execute_child(*given, *rest)
        pipes = rest[3:9]
        streams = [
            number if fd < 0 else fd for number, fd in enumerate(pipes[i] for i in (0, 3, 5))
        ]
        request = (
            list(map(str, arguments)),
            Path(folder or ".").absolute(),
            environment,
            self._session,
        )
        self._parent = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._parent.connect(address)
        socket.send_fds(self._parent, [pickle.dumps(request)], [*streams, *kept])
        self.pid, self._child_created = int(self._parent.recv(32)), True
        self._close_pipe_fds(*pipes)

    def _try_wait(self, flags):
        if self._parent is None:
            return super()._try_wait(flags)
        if flags & os.WNOHANG and not select.select([self._parent], [], [], 0)[0]:
            return 0, 0
        with self._parent:
            return self.pid, int(self._parent.recv(32))

    def _internal_poll(self, **options):
        if self._parent is None:
            return super()._internal_poll(**options)
        try:
            return self.wait(0)
        except subprocess.TimeoutExpired:
            return None


@contextmanager
def server(flags, modules, environment, workers=None):
    """Give a server that has imported the modules. Its forks get their workers from `workers`."""
    with tempfile.TemporaryDirectory() as folder:
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
            listener.bind(f"{folder}/socket")
            listener.listen(64)
            process = subprocess.Popen(
                [
                    sys.executable,
                    *flags,
                    __file__,
                    repr((listener.fileno(), modules, workers)),
                ],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=environment,
                pass_fds=[listener.fileno()],
                start_new_session=True,
            )
        with process:
            yield f"{folder}/socket", flags, read_at_start(environment)


def fork_workers(workers):
    from corefbench.running.workers import process

    changed = vars(subprocess) | {"Popen": partial(Forked, workers)}
    process.subprocess = types.SimpleNamespace(**changed)


def serve(listener):
    """Return in each new process with its request. The server ends when its input is closed."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as client:
            if os.fork():
                continue
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            request, files, _, _ = socket.recv_fds(client, LONGEST, 16)
            if not (child := os.fork()):
                *request, session = pickle.loads(request)
                if session:
                    os.setsid()
                client.send(b"%d" % os.getpid())
                for number, file in enumerate(files[:3]):
                    os.dup2(file, number)
                    os.close(file)
                return request
            for file in files:
                os.close(file)
            try:
                client.send(b"%d" % os.waitpid(child, 0)[1])
            finally:
                os._exit(0)
    sys.exit()


def main():
    listener, modules, workers = ast.literal_eval(sys.argv[1])
    for module in modules:
        importlib.import_module(module)
    if workers:
        fork_workers(workers)
    gc.freeze()
    arguments, folder, environment = serve(socket.socket(fileno=listener))
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    if arguments[-2:-1] == ["-c"]:
        sys.argv = ["-c"]
        exec(arguments[-1], {"__name__": "__main__"})
    else:
        sys.argv = arguments
        runpy.run_path(arguments[0], run_name="__main__")


if __name__ == "__main__":
    main()
