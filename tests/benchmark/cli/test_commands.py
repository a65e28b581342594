import json
import shlex

import pytest

from corefbench.cli.list import describe
from corefbench.reporting.render.terminal import table_text
from corefbench.reporting.table import Row, Table
from corefbench.reporting.text import Strong


def test_the_main_job_in_small(all_pages, cli, workspace):
    arguments = ["--systems", "memn2n,cort-like", "--datasets", "ds3", "--seeds", 1]
    done = cli("run", *arguments, "--set", "memn2n.epochs=15", "--limit", 400, "--workers", 1)
    assert done.returncode == 0, done.stderr
    assert done.stdout.rstrip().endswith("reports/latest/report.md")
    folder = workspace / "reports" / "latest"
    memn2n, cort = json.loads((folder / "results.json").read_text())["results"]
    assert memn2n["accuracy"]["mean"] > cort["accuracy"]["mean"] > 30
    assert memn2n["attention_accuracy"]["mean"] > 0
    assert cort["slices"]["pronoun"]["there"] == 0
    assert cort["distance"]["predicted"]["none"] >= 200
    assert "cort-like gets none of the items whose pronoun is “there”" in done.stdout
    report = all_pages(folder)
    assert "The paper's Table 2" in report
    assert "not directly comparable" in report

    command = next(line for line in report.splitlines() if line.startswith("corefbench run"))
    again = cli(*shlex.split(command)[1:], PYTHONHASHSEED="1")
    assert "0 jobs to run, 6 found in the store" in again.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --systems memn2m", "did you mean 'memn2n'"),
        ("run --systems memn2n --datasets DS1", "did you mean 'ds1'"),
        ("score key.conll", "See: corefbench score --help"),
        ("run papr", "did you mean 'paper'"),
        ("run --systems memn2n --set memn2n.hop=2", "did you mean 'hops'"),
        ("run --systems memn2n --set memnn.hops=2", "did you mean 'memn2n'"),
        ("run --systems memn2n --set memn2n.hops=many", "memn2n.hops cannot be 'many'"),
        ("run --systems memn2n --set memn2n.hops=0", "memn2n.hops cannot be '0'"),
        ("run --systems memn2n --set hops=2", "SYSTEM.OPTION"),
        ("run --systems memn2n --set memn2n.hops", "has no value"),
        ("run --systems memn2n --seeds 0", "seeds cannot be 0"),
        ("run --systems memn2n --workers 0", "workers cannot be 0"),
        ("run --sytems memn2n", "--systems"),
        ("run --systems memn2n=recency", "is taken"),
        ("run --systems absent.py", "absent.py: no such file"),
        ("run", "name a suite or some systems"),
        ("report nowhere", "holds no run's predictions"),
        ("export ds1 --format babl", "did you mean 'babi'"),
        ("export ds1 --split tets", "did you mean 'test'"),
    ],
)
def test_bad_usage_gets_one_line_before_any_work(command, workspace, arguments, message):
    done = command(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    (line,) = done.stderr.splitlines()
    assert message in line
    assert not list(workspace.iterdir())


def test_a_failed_job_gives_status_1(cli, plugin, stories):
    bad = plugin("bad", "def predict(self, questions): raise ValueError('no luck')")
    done = cli("run", "--systems", bad, "--datasets", stories, "--no-floors")
    assert done.returncode == 1
    assert "bad failed on tiny: ValueError: no luck" in done.stdout


def test_a_suite_file(all_pages, command, plugin, workspace, stories):
    body = """
        class Options(corefbench.Options):
            word: str = "mary"
        def predict(self, questions): return [Prediction(answer=self.options.word)] * len(questions)
    """
    plugin("say", body)
    suite = 'floors = false\nsystems = ["say.py", "john=say.py"]\ndatasets = ["tiny"]\n'
    suite += '[set.john]\nword = "john"\n'
    (workspace / "suite.toml").write_text(suite, encoding="utf-8-sig", newline="\r\n")
    assert command("run", "suite.toml", "--debug").returncode == 0
    assert "john is say.py with word=john" in all_pages("reports/latest")
    assert command("run", "suite.toml", "--systems", "say.py", "--debug").returncode == 0
    (workspace / "suite.toml").write_text("sistems = []")
    assert (
        "suite.toml: unknown setting 'sistems'; did you mean" in command("run", "suite.toml").stderr
    )


def test_list_shows_a_suites_settings():
    assert 'train_on = "litbank"' in describe("real")


def test_a_terminal_shows_bold_and_a_pipe_does_not(capsys, monkeypatch):
    table = Table("t", "", ["System", "Score"], [Row(["a", Strong("9.0")]), Row(["b", "1.0"])])
    piped = table_text(table)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert table_text(table) == piped.replace("9.0", "\x1b[1m9.0\x1b[0m") != piped


def test_list_imports_no_heavy_library(cli):
    done = cli("list", PYTHONPROFILEIMPORTTIME="1")
    assert all(name in done.stdout for name in ("memn2n-tanh", "cort-like", "ds4", "paper"))
    assert "broken" not in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "spacy", "numba", "numpy", "pandas", "reportlab"}
    assert "--set memn2n.hops=3" in cli("list", "memn2n").stdout


def test_score_imports_nothing_of_the_other_commands(cli):
    done = cli("score", "--help", PYTHONPROFILEIMPORTTIME="1")
    assert "--scoring" in done.stdout
    assert "corefbench.cli.options" in done.stderr
    assert "corefbench.plugins.registry" not in done.stderr


def test_version(cli):
    done = cli("--version")
    assert (done.returncode, done.stdout.split()[0]) == (0, "corefbench")


def test_export_babi(command):
    lines = command("export", "ds1", "--format", "babi", "--limit", 2).stdout.splitlines()
    assert [line.split()[0] for line in lines] == list("12341234")
    question, answer, support = lines[3].split("\t")
    assert question in ("4 Who is He?", "4 Who is She?")
    assert lines[int(support.split()[0]) - 1].split()[1] == answer
