"""Time how whole runs grow with the workers, the data and the systems, from an empty store.

    python benchmark/speed/runs.py [workers] [scale] [paper]

Run it after one `make run`, which downloads and compiles.
"""

import sys
import tempfile
from pathlib import Path

from meter import Usage, command, new_cache

MAIN = ("--systems", "memn2n,cort-like")
# ds4 with enough places for ten times the stories.
STORIES = """extends = "ds4"
train = {train}
test = {test}
[moves]
places = ["garden", "hallway", "kitchen", "office", "bedroom", "bathroom", "cellar", "attic",
          "garage", "library", "park", "school", "station", "market", "beach", "harbour"]
"""


def run(label: str, cache: Path, *flags: object) -> Usage:
    usage = command("run", *flags, "--out", cache / "out", cache=cache)
    print(usage.row(label), flush=True)
    return usage


def workers(root: Path) -> None:
    one = run("main job, one worker", new_cache(root), *MAIN, "--workers", 1)
    two = run("main job, two workers", new_cache(root), *MAIN, "--workers", 2)
    print(f"two workers are {one.wall / two.wall:.2f} times as fast as one")


def scale(root: Path) -> None:
    found = []
    for train in (5760, 57600):
        stories = root / "stories.toml"
        stories.write_text(STORIES.format(train=train, test=train // 4))
        flags = *MAIN, "--datasets", stories, "--seeds", 2
        found.append(run(f"{train:,} training stories", new_cache(root), *flags))
    small, large = found
    seconds, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    print(f"ten times the stories take {seconds:.1f}× the time and {memory:.1f}× the memory")


def paper(root: Path) -> None:
    cache = new_cache(root)
    run("paper suite", cache, "paper")
    print(command("report", cache / "out", cache=cache).row("its report"))


if __name__ == "__main__":
    parts = {"workers": workers, "scale": scale, "paper": paper}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
