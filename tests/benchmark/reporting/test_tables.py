import csv
import io
import shutil
import subprocess

import pytest

import corefbench
from corefbench.reporting.blocks import Strong, Table
from corefbench.reporting.tables import as_csv, as_latex

AWKWARD = [
    "=1+1",
    " @SUM(A1)",
    "-2+3",
    r"\input{secret} % & $x_1^2$ # ~",
    '[a] * <b> | "c" `d\' -- ?` !`',
    "(lr) Žižek señor 日本 😀 \x07",
    "two\nlines",
]
TABLE = Table(
    "t", "\n".join(AWKWARD), ["=h", "n"], [[text, Strong("-1,234.5")] for text in AWKWARD]
)


def test_csv_has_no_formula_and_plain_numbers():
    header, *rows = csv.reader(io.StringIO(as_csv(TABLE).decode("utf-8-sig"), newline=""))
    assert header == ["'=h", "n"]
    assert [row[0] for row in rows] == [f"'{text}" for text in AWKWARD[:3]] + AWKWARD[3:]
    assert {float(row[1]) for row in rows} == {-1234.5}


def test_latex_keeps_text_as_text():
    latex = as_latex(TABLE).decode()
    assert r"\textbackslash{}input\{secret\} \% \& \$x\_1" in latex
    assert r"\v{Z}i\v{z}ek se\~{n}or {[}U+65E5{]}" in latex
    assert r"\textbf{$-$1,234.5}" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_every_table_of_a_report_compiles(plugin, workspace):
    body = "def predict(self, documents): return [Prediction([[(0, 1), (6, 7)]])] * len(documents)"
    mine = plugin("mine", body, "DocumentSystem")
    systems = [f"a_b & 100% #1={mine}", f"[x]^~\\={mine}"]
    folder = corefbench.run(systems=systems, datasets="ds1", limit=9, floors=False).folder
    (folder / "tables" / "awkward.tex").write_bytes(as_latex(TABLE))
    tables = sorted(folder.glob("tables/*.tex"))
    pages = "".join(page.read_text() for page in folder.rglob("*.md"))
    shown = {file.name for file in folder.glob("tables/*.csv")} - {"scores.csv"}
    assert len(tables) - 1 == len(shown) == pages.count("|\n|:-")
    inputs = "".join(f"\\input{{{table}}}\n\n" for table in tables)
    (workspace / "all.tex").write_text(
        f"\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}{inputs}\\end{{document}}"
    )
    done = subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout.decode()[-2000:]
