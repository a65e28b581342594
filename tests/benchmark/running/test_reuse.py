"""A stored result is right, or it is not used."""

import os
import time
from pathlib import Path

import pytest

import corefbench
from corefbench.running.reuse import Reuse
from corefbench.store import contents
from corefbench.store.reads import Outputs

OPTION = "class Options(corefbench.Options):\n    folder: str = ''"
WEIGHTS = "Path('ck' + 'pt', 'w' + '.bin')"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def test_every_kind_of_read_decides_whether_a_result_is_reused(quick, says, state):
    write({"ckpt/w.bin": "Mary", "lib/late.py": "W = 'Mary'", "names/Mary": ""})
    cat = "subprocess.check_output(['cat', {}], text=True)".format
    systems = [
        says("joined", f"(Path(__file__).parent / {WEIGHTS}).read_text()"),
        says("imported", "late.W", "sys.path.insert(0, 'lib'); import late"),
        says("listed", "min(os.listdir('names'))"),
        says("wanted", "'John' if Path('be' + 'st').exists() else 'Mary'"),
        says("native", cat(WEIGHTS), f"assert {WEIGHTS}.is_file()"),
        says("literal", cat("'ckpt/w.bin'")),
        says("option", cat("self.options.folder + '/w' + '.bin'"), more=OPTION),
        says("unaffected", "'Mary'"),
    ]
    settings = {"options": {"option.folder": "ckpt"}, "workers": 2}
    assert set(state(quick(*systems, **settings)).values()) == {(100, False)}
    assert set(state(quick(*systems, **settings)).values()) == {(100, True)}

    # Of the same size and time, so that bytecode would pass for the new source.
    times = os.stat("lib/late.py")  # noqa: PTH116
    write({"ckpt/w.bin": "John", "lib/late.py": "W = 'John'", "names/John": "", "best": ""})
    os.utime("lib/late.py", ns=(times.st_atime_ns, times.st_mtime_ns))
    found = state(quick(*systems, **settings))
    assert found.pop("unaffected") == (100, True)
    assert set(found.values()) == {(0, False)}


def test_a_relative_path_means_another_file_in_another_folder(quick, says, state, monkeypatch):
    write({"ckpt/w.bin": "Mary", "other/ckpt/w.bin": "John"})
    mine, data = Path(says("mine", f"{WEIGHTS}.read_text()")).absolute(), Path("tiny").absolute()
    assert state(quick(mine, datasets=data)) == {"mine": (100, False)}
    monkeypatch.chdir("other")
    assert state(quick(mine, datasets=data)) == {"mine": (0, False)}


@pytest.mark.parametrize("slow_harness", [False, True])
def test_what_a_system_writes_does_not_count(quick, says, state, monkeypatch, slow_harness):
    if slow_harness:
        # The next job then writes its files before the last one's are looked at.
        altered = Reuse.altered
        monkeypatch.setattr(Reuse, "altered", lambda self: time.sleep(0.2) or altered(self))
    write({"train.log": "of an earlier version\n", "logs/old.txt": ""})
    writes = (
        "os.path.exists('train.log'); open('train.log', 'a').write('x'); os.listdir('logs'); "
        "Path(self.options.folder, f'{self.seed}.txt').write_text('x'); "
        "Path('scratch').write_text('Mary' + ' ' * self.seed)"
    )
    mine = says("mine", "open('scratch').read()", writes, f"seeds = 3\n{OPTION}")
    for reused in (False, True):
        assert state(quick(mine, options={"mine.folder": "logs"})) == {"mine": (100, reused)}


def test_an_output_that_is_announced_before_it_is_made_is_remembered(tmp_path, monkeypatch):
    monkeypatch.setenv("COREFBENCH_CACHE", str(tmp_path / "cache"))
    log, outputs = tmp_path / "log", Outputs("0" * 64)
    outputs.paths.add(str(log))
    outputs.save()
    log.touch()
    outputs.save()
    assert Outputs("0" * 64).paths == {str(log)}


def test_a_file_that_a_job_made_for_want_of_it_counts(quick, says, state):
    mine = says(
        "mine", "w.read_text()", "w = Path('w' + '.bin'); w.exists() or w.write_text('Mary')"
    )
    quick(mine)
    assert state(quick(mine)) == {"mine": (100, True)}
    write({"w.bin": "John"})
    assert state(quick(mine)) == {"mine": (0, False)}


def test_a_file_that_changes_during_the_run_keeps_the_job_out_of_the_store(quick, says, state):
    write({"best.txt": "Mary", "ckpt/w.bin": "Mary"})
    # Other programs do the editing, and the second puts the content back.
    early = says("early", "'Mary'", "os.system('printf John > best' + '.txt')")
    late = says("late", "subprocess.check_output(['cat', 'best.txt'], text=True)")
    during = says("during", f"{WEIGHTS}.read_text() + ' ' * os.system('printf Mary > ckpt/w.bin')")
    results = quick(early, late, during)
    assert state(results)["late"] == (0, False)
    assert "best.txt changed while late ran" in repr(results)
    assert "w.bin changed while during ran" in repr(results)
    write({"best.txt": "Mary"})
    assert state(quick(late, during)) == {"late": (100, False), "during": (100, False)}


def test_fresh_runs_again_and_the_run_says_what_was_stored(quick, says, state, capsys, monkeypatch):
    mine = says("mine", "os.environ['WORD']")
    monkeypatch.setenv("WORD", "Mary")
    quick(mine)
    monkeypatch.setenv("WORD", "John")
    assert state(quick(mine, quiet=False)) == {"mine": (100, True)}
    assert "From the store: mine." in capsys.readouterr().err
    assert state(quick(mine, fresh=True)) == {"mine": (0, False)}
    assert state(quick(mine)) == {"mine": (0, True)}


def test_a_large_file_is_hashed_once_until_it_is_touched(workspace, monkeypatch):
    hashed, plain = [], contents._sha256
    monkeypatch.setattr(contents, "_sha256", lambda path: hashed.append(path) or plain(path))
    monkeypatch.setattr(contents.time, "time_ns", lambda: int(time.time() + 9) * 10**9)
    big = workspace / "big"
    big.write_bytes(b"a" * contents.LARGE)
    first, times = contents.content(str(big)), big.stat()
    assert (contents.content(str(big)), len(hashed)) == (first, 1)
    while big.stat().st_ctime_ns == times.st_ctime_ns:
        big.write_bytes(b"b" * contents.LARGE)
        os.utime(big, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert contents.content(str(big)) != first


def test_an_option_that_names_too_many_files_keeps_a_system_out_of_the_store(
    quick, says, state, monkeypatch
):
    monkeypatch.setattr("corefbench.store.keys.MOST_NAMED", 1)
    quick(says("mine", "'Mary'", more=OPTION), options={"mine.folder": "tiny"})
    assert not list((corefbench.cache_dir() / "store").iterdir())


ASKED = """
    independent = {independent}

    def predict(self, questions):
        import os
        for question in questions:
            number = question.document.id[-1]
            with open("asked", "a") as log:
                log.write(number)
            if number in os.environ.get("DIE", ""):
                os.kill(os.getpid(), 9)
            if number in os.environ.get("BUSY", ""):
                yield Prediction(error="busy")
            elif number == "0":
                yield Prediction(error="too long", final=True)
            else:
                yield Prediction(answer=open("w" + ".bin").read())
"""


@pytest.fixture
def ask(quick, plugin, monkeypatch):
    write({"w.bin": "Mary"})

    def run(independent, limit=None, **variables):
        write({"asked": ""})
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            results = quick(plugin("mine", ASKED.format(independent=independent)), limit=limit)
        outcomes = results.json["results"][0].get("outcomes", {})
        return Path("asked").read_text(), outcomes.get("correct")

    return run


def test_a_failed_item_is_asked_again_unless_its_error_is_final(ask):
    assert ask(False, BUSY="2") == ("012345", 4)
    assert ask(False) == ("012345", 5)
    assert ask(False) == ("", 5)


def test_an_independent_system_repeats_nothing(ask):
    assert ask(True, limit=2) == ("01", 1)
    assert ask(True, DIE="4", BUSY="2") == ("234", None)
    assert ask(True, BUSY="245") == ("245", 2)
    assert ask(True) == ("245", 5)
    assert ask(True, limit=3) == ("", 2)
    write({"w.bin": "John"})
    assert ask(True) == ("012345", 0)


def test_a_torn_line_of_items_costs_only_that_item(ask):
    ask(True, DIE="4")
    (log,) = (corefbench.cache_dir() / "store").glob("*.items/*")
    log.write_bytes(log.read_bytes()[:-9])
    assert ask(True) == ("345", 5)
