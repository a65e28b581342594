"""Time whole runs from an empty store. Run it on an idle machine, after one `make run`.

python benchmark/speed/runs.py [main] [scale] [paper]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import corefbench
from corefbench.scoring.claims import check_claims
from corefbench.scoring.results import results_json
from corefbench.scoring.scores import score_run
from corefbench.store.folder import read_run

MAIN = ("--systems", "memn2n,cort-like")
# ds4 with enough places for ten times the stories.
STORIES = """extends = "ds4"
train = {train}
test = {test}
[moves]
places = ["garden", "hallway", "kitchen", "office", "bedroom", "bathroom", "cellar", "attic",
          "garage", "library", "park", "school", "station", "market", "beach", "harbour"]
"""


def fresh(root: Path) -> Path:
    """A folder whose cache has the downloads and compiled code, but no predictions or parses."""
    folder = Path(tempfile.mkdtemp(dir=root))
    (folder / "cache").mkdir()
    for part in corefbench.cache_dir().iterdir():
        if part.name not in ("store", "parses"):
            (folder / "cache" / part.name).symlink_to(part)
    return folder


def measure(label: str, folder: Path, *arguments: str) -> tuple[float, float]:
    """Wall seconds, and the peak memory of the largest process in MB."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "corefbench", *arguments],
        cwd=folder,
        env=os.environ | {"COREFBENCH_CACHE": str(folder / "cache")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"corefbench {' '.join(arguments)} failed")
    seconds, megabytes = time.perf_counter() - started, usage.ru_maxrss / 1024
    print(f"{label:42}{seconds:7.1f} s{megabytes:7.0f} MB", flush=True)
    return seconds, megabytes


def main(root: Path) -> None:
    folder = fresh(root)
    measure("list", folder, "list")
    two, _ = measure("main job, two workers", folder, "run", *MAIN, "--workers", "2")
    again, _ = measure("main job again", folder, "run", *MAIN)
    one, _ = measure("main job, one worker", fresh(root), "run", *MAIN, "--workers", "1")
    print(f"two workers are {one / two:.2f}× one; a repeat is {two / again:.1f}× as fast")


def scale(root: Path) -> None:
    found = []
    for train in (5760, 57600):
        folder = fresh(root)
        (folder / "stories.toml").write_text(STORIES.format(train=train, test=train // 4))
        arguments = ("--datasets", "stories.toml", "--seeds", "2")
        found.append(measure(f"{train:,} training stories", folder, "run", *MAIN, *arguments))
    seconds, memory = (large / small for small, large in zip(*found, strict=True))
    print(f"ten times the stories take {seconds:.1f}× the time and {memory:.1f}× the memory")


def paper(root: Path) -> None:
    folder = fresh(root)
    measure("paper suite", folder, "run", "paper", "--out", "out")
    whole, _ = measure("its report", folder, "report", "out")
    scores = score_run(read_run(folder / "out"))
    started = time.perf_counter()
    results_json(scores)
    for paper in scores.run.record.papers or ():
        check_claims(paper, scores)
    seconds = time.perf_counter() - started
    print(f"summaries and statistics take {seconds:.1f} s, {seconds / whole:.0%} of the report")


if __name__ == "__main__":
    parts = {"main": main, "scale": scale, "paper": paper}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
