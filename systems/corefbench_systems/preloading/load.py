"""Runs in a system's environment, and loads its model: python load.py SCRIPT OPTIONS CACHE"""

import json
import os
import runpy
import sys
import traceback


def cache_variables(folder: str) -> dict[str, str]:
    """The names that the hub's cache has had. Not HF_HOME, which also holds the user's token."""
    return dict.fromkeys(("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "TRANSFORMERS_CACHE"), folder)


def main() -> None:
    script, options, folder = sys.argv[1:]
    os.environ.update(cache_variables(folder))
    try:
        runpy.run_path(script)["Model"](json.loads(options), 0)
    except Exception as error:
        traceback.print_exc()
        # The last line is what the user is shown, and these libraries end theirs with advice.
        sys.exit(f"{type(error).__name__}: {error}".splitlines()[0])


if __name__ == "__main__":
    main()
