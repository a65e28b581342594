"""Time any systems on some of GAP's items, and on ten times as many.

    python benchmark/speed/systems.py NAME... [--items N] [FLAG...]

Other flags go to `corefbench run`, such as --set or --train-on. The exit status is 1 if ten times
the items cost more than ten times the time or the memory.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from meter import Usage, command, new_cache


def run(root: Path, system: str, items: int, flags: list[str]) -> Usage:
    cache = new_cache(root)
    data = "--datasets", "gap", "--limit", items, "--out", cache / "out"
    alone = "--no-floors", "--seeds", 1, "--workers", 1
    return command("run", "--systems", system, *data, *alone, *flags, cache=cache)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("systems", nargs="+")
    parser.add_argument("--items", type=int, default=50)
    arguments, flags = parser.parse_known_args()
    few, many = arguments.items, 10 * arguments.items
    print(f"| System | CPU seconds, {few} items | {many} items | MB, {few} items | {many} items |")
    print("|---|--:|--:|--:|--:|")
    growth = []
    with tempfile.TemporaryDirectory() as scratch:
        for system in arguments.systems:
            # The first run downloads and compiles.
            _, a, b = (run(Path(scratch), system, items, flags) for items in (1, few, many))
            cells = f"{a.seconds:.1f} | {b.seconds:.1f} | {a.megabytes:.0f} | {b.megabytes:.0f}"
            print(f"| `{system}` | {cells} |", flush=True)
            growth += b.seconds / a.seconds, b.megabytes / a.megabytes
    return int(max(growth) > 10)


if __name__ == "__main__":
    sys.exit(main())
