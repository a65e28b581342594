"""Read a user's text file."""

from pathlib import Path

from corefbench.errors import CorefbenchError

MAX_BYTES = 1 << 30


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, with every kind of line end turned into a newline."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CorefbenchError(f"{path}: larger than the limit of {MAX_BYTES >> 30} GiB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CorefbenchError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CorefbenchError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None
