"""Prompts, and how text is put into them."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from corefbench import CorefbenchError

_FIELD = re.compile(r"\{\{ *([a-z_]+) *\}\}|\{([a-z_]+)\}")
_TAG = re.compile(
    r"<(?=[|\uff5c]|/?(?:[ems]|think|thinking|reasoning|\w+_of_\w+)(?![a-z]))", re.IGNORECASE
)


def read_template(file: str, required: Sequence[str], optional: Sequence[str] = ()) -> str:
    try:
        template = Path(file).expanduser().read_text("utf-8-sig").rstrip()
    except OSError as error:
        raise CorefbenchError(f"{file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise CorefbenchError(f"{file}: it is not UTF-8; save it in that encoding") from None
    known = [*required, *optional]
    used = set()
    for found in _FIELD.finditer(template):
        used.add(name := found[1] or found[2])
        if name not in known:
            line = template.count("\n", 0, found.start()) + 1
            fields = ", ".join(f"{{{field}}}" for field in known)
            raise CorefbenchError(
                f"{file}:{line}: {found[0]} is not a field; with these options they are {fields}"
            )
    if missing := [name for name in required if name not in used]:
        raise CorefbenchError(f"{file}: it has no {{{missing[0]}}}, so the model would not see it")
    return template


def fill(template: str, fields: Mapping[str, str]) -> str:
    """In one pass, so that braces in a value stay text. So do braces around anything but a name."""
    return _FIELD.sub(lambda found: fields[found[1] or found[2]], template)


def inert(text: str) -> str:
    """A corpus's text with a space in what would be our tag or a special token: "< |im_end|>"."""
    return _TAG.sub("< ", text)
