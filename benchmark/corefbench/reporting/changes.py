"""What `compare` gives back to a Python program, and prints."""

from corefbench.reporting.blocks import Table, p_text
from corefbench.reporting.terminal import line_text, table_text
from corefbench.scoring import changes


class Changes(changes.Changes):
    def __repr__(self) -> str:
        rows = [
            [
                *(c.system, c.dataset, c.measure, "worse" if c.after < c.before else "better"),
                *(f"{c.before:.2f}", f"{c.after:.2f}", f"{c.after - c.before:+.2f}"),
                p_text(c.test.p_adjusted),
            ]
            for c in self.significant
        ]
        header = [
            "System",
            "Dataset",
            "Measure",
            "Change",
            "Before",
            "After",
            "Points",
            "Adjusted p",
        ]
        parts = [
            f"{len(rows)} of {len(self.tested)} scores changed significantly.",
            table_text(Table("changes", "", header, rows)) if rows else "",
            "\n".join(map(line_text, self.lost + self.gained)),
        ]
        return "\n\n".join(filter(None, parts))
