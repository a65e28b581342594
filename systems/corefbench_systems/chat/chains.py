"""Read the chains of one window from a reply."""

import html
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from corefbench import EmptyNode
from corefbench_systems.chat.alignment import Alignment
from corefbench_systems.chat.replies import fenced, json_values, unreadable
from corefbench_systems.chat.windows import Mention, Passage

_TAG = re.compile(r"""\\?<(/?)e(?:[ _-]|\s+id=)?["']?(\d{0,9})["']? ?\\?>""", re.IGNORECASE)
_NUMBER = re.compile(r"<?m?(\d{1,9})>?", re.IGNORECASE)
_LIST_LINE = re.compile(r"(?:[\w #*]+:|[-*•]|\d+[.)] )?[ *\[{(]*((?:m?\d+[, ]*)+)[\]}).,]*", re.I)
_LEAST_COPIED = 0.5
_EXACT = 0.98


@dataclass(frozen=True)
class Chains:
    chains: list[list[Mention]]
    widened: int = 0
    unaligned: int = 0


def read_marked(reply: str, passage: Passage) -> Chains:
    """From a copy of the passage with tags such as <e1>Ann</e1>."""
    copy, marks, unpaired = _untag(_marked_part(reply, passage.text))
    alignment = Alignment(passage.text, copy)
    if alignment.of_original < _LEAST_COPIED:
        raise unreadable(reply, f"the reply has only {alignment.of_original:.0%} of the text")
    chains: dict[int, list[Mention]] = defaultdict(list)
    widened, unaligned = 0, unpaired
    for entity, start, end in marks:
        if place := alignment.place(start, end):
            mention, wider = passage.mention_at(*place)
            chains[entity].append(mention)
            widened += wider
        else:
            unaligned += 1
    # Only a bare copy says that there is no mention. Anything more is marks of another kind.
    if not chains and (unaligned or alignment.of_copy < _EXACT):
        raise unreadable(
            reply, "the reply has no tags such as <e1>Ann</e1> around the text's words"
        )
    return Chains(list(chains.values()), widened, unaligned)


def _marked_part(reply: str, original: str) -> str:
    if "&lt;e" in reply.lower():
        reply = html.unescape(reply)
    objects = [value for value in json_values(reply) if isinstance(value, dict)]
    texts = [item for value in objects for item in value.values() if isinstance(item, str)]
    # JSON or a code block may be a part of the text itself.
    parts = [part for part in (*fenced(reply), *texts) if 2 * len(part) >= len(original)]
    part = max(reversed(parts), key=lambda text: len(_TAG.findall(text)), default=reply)
    if not _TAG.search(part) and _TAG.search(reply):
        part = reply
    # Some models repeat the text before they mark it.
    return (
        part.replace(original, "") if _TAG.search(part) and len(part) > 2 * len(original) else part
    )


def _untag(text: str) -> tuple[str, list[tuple[int, int, int]], int]:
    """The text without tags, each entity with its range in that, and the count of lone tags."""
    plain, position, unpaired = "", 0, 0
    opened: list[tuple[str, int]] = []
    marks = []
    for tag in _TAG.finditer(text):
        plain += text[position : tag.start()]
        position, (closing, entity) = tag.end(), tag.groups()
        if not closing:
            opened.append((entity, len(plain)))
        elif matching := [i for i, (name, _) in enumerate(opened) if entity in ("", name)]:
            name, start = opened.pop(matching[-1])
            if name:
                marks.append((int(name), start, len(plain)))
            else:
                unpaired += 1
        else:
            unpaired += 1
    return plain + text[position:], sorted(marks, key=lambda m: m[1]), unpaired + len(opened)


def read_groups(reply: str, mentions: Sequence[Mention]) -> Chains:
    """From lists of the mentions' numbers, which count from 1.

    A mention in no list stands alone. An empty node in no list is no mention.
    """
    groups = _json_groups(reply)
    if groups is None:
        lines = [_LIST_LINE.fullmatch(line.strip()[:2000]) for line in reply.splitlines()]
        groups = [list(map(int, re.findall(r"\d{1,9}", line[1]))) for line in lines if line]
        if not groups:
            raise unreadable(reply, "the reply has no lists of the mentions' numbers")
    known = range(1, len(mentions) + 1)
    chains: list[list[Mention]] = [[mentions[n - 1] for n in g if n in known] for g in groups]
    if any(groups) and not any(chains):
        raise unreadable(reply, "no number in the reply is a mention's")
    listed = {number for group in groups for number in group}
    unlisted = [mentions[number - 1] for number in known if number not in listed]
    chains += [[mention] for mention in unlisted if not isinstance(mention, EmptyNode)]
    return Chains(list(filter(None, chains)), unaligned=len(listed.difference(known)))


def _json_groups(reply: str) -> list[list[int]] | None:
    values = list(json_values(reply))
    for value in reversed(values):
        if isinstance(value, dict):
            lists = [value[key] for key in ("chains", "clusters") if key in value]
            value = lists[0] if lists else list(value.values())
        if (groups := _groups(value)) is not None:
            return groups
    return None


def _groups(value: object) -> list[list[int]] | None:
    if not isinstance(value, list) or not all(isinstance(group, list) for group in value):
        return None
    found = [[_NUMBER.fullmatch(str(item)) for item in group] for group in value]
    if not all(map(all, found)):
        return None
    return [[int(number[1]) for number in group if number] for group in found]
