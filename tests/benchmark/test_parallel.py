import logging
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from functools import partial

import psutil
import pytest

from corefbench import CorefbenchError, parallel

MUCH = 100 * parallel.TOKENS_PER_PROCESS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture
def alone(monkeypatch):
    """Earlier tests may have left threads, which hold no lock that these need."""
    monkeypatch.setattr(threading, "active_count", lambda: 1)


def work(number):
    logging.getLogger("corefbench").warning("%s is 100%% read", number)
    if number in (3, 4):
        raise CorefbenchError(f"{number} is damaged")
    return number


def test_results_warnings_and_the_first_error_come_in_order(alone, caplog):
    found = []
    with pytest.raises(CorefbenchError, match="3 is damaged"):
        found.extend(parallel.results_of([partial(work, n) for n in range(6)], MUCH, 3))
    assert found == [0, 1, 2]
    assert caplog.messages == [f"{n} is 100% read" for n in range(4)]


@pytest.mark.parametrize(("tokens", "cores", "here"), [(MUCH, 2, 0), (MUCH, 1, 4), (10, 2, 4)])
def test_only_much_work_on_several_cores_is_sent_away(alone, tokens, cores, here):
    assert list(parallel.results_of([os.getpid] * 4, tokens, cores)).count(os.getpid()) == here


def test_a_program_with_threads_is_not_forked():
    found = []
    thread = threading.Thread(
        target=found.extend, args=[parallel.results_of([os.getpid] * 2, MUCH, 2)]
    )
    thread.start()
    thread.join()
    assert found == [os.getpid()] * 2


def test_a_process_that_is_killed_is_an_error_in_one_line(alone):
    with pytest.raises(CorefbenchError, match="--workers 1"):
        list(parallel.results_of([partial(signal.raise_signal, signal.SIGKILL)] * 2, MUCH, 2))


def test_an_error_waits_for_no_other_call(alone):
    with pytest.raises(ZeroDivisionError):
        list(parallel.results_of([lambda: 1 / 0, signal.pause], MUCH, 2))
    assert not multiprocessing.active_children()


def test_no_process_outlives_the_harness(all_end):
    code = f"""
import os, time
from corefbench.parallel import results_of
list(results_of([lambda: (os.write(1, b"%d\\n" % os.getpid()), time.sleep(0.2))] * 9999, {MUCH}, 2))
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as harness:
        pids = set()
        while len(pids) < 2:
            pids.add(int(harness.stdout.readline()))
        forks = list(map(psutil.Process, pids))
        harness.kill()
    all_end(forks)
