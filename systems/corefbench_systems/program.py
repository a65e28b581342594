"""A program in any language, which speaks the protocol of docs/isolation.md."""

import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

import pydantic

import corefbench
from corefbench import DocumentSystem, External, System


class Program(External):
    """Your own program, in any language, named by its command."""

    needs = "a `command` that speaks the JSON-lines protocol"

    class Options(corefbench.Options):
        command: list[str] = pydantic.Field(min_length=1)
        """The program and its arguments: a list, or one string with a shell's quoting."""
        per: Literal["document", "question"] = "document"
        """Whether it finds a document's chains, or is asked about one anaphor at a time."""
        trained: bool = False
        """Send it the training split first."""
        candidates: bool = False
        """Give each question its annotated candidates."""
        mentions: bool = False
        """It uses gold mentions where they are given."""
        pretrained_on: str = ""
        """What its ready-made weights were trained on, in words, for the report."""
        languages: list[str] = []  # noqa: RUF012
        """The ISO 639 codes of the languages that it is for. None means any."""
        files: list[Path] = []  # noqa: RUF012 - pydantic copies defaults
        """Files and folders that decide its predictions and that the command does not name."""
        options: dict[str, Any] = {}  # noqa: RUF012
        """Passed on to the program."""

        @pydantic.field_validator("command", "files", "languages", mode="before")
        @classmethod
        def _words(cls, value: object) -> object:
            return shlex.split(value) if isinstance(value, str) else value

        @pydantic.model_validator(mode="after")
        def _consistent(self) -> Self:
            if self.candidates and self.per != "question":
                raise ValueError('candidates belong to questions; set per = "question" too')
            for path in self.files:
                if not path.expanduser().exists():
                    raise ValueError(f"{path}, in files: no such file or folder")
            return self

    def __new__(cls, options: Options, seed: int = 0) -> Self:
        # What other systems state in their class, this one learns from its options.
        kind = DocumentSystem if options.per == "document" else System
        traits = {
            "__doc__": cls.__doc__,
            "learns": options.trained,
            "needs_candidates": options.candidates,
            "takes_mentions": options.mentions,
            "languages": tuple(options.languages),
            "pretrained_on": options.pretrained_on,
        }
        program: Self = object.__new__(type(cls.__name__, (cls, kind), traits))
        return program

    def command(self) -> Sequence[str]:
        return list(self.options.command)

    def settings(self) -> Mapping[str, Any]:
        return dict(self.options.options)

    def fingerprint(self) -> object:
        """The executable, and each file that is an argument or the value of one: --model=FILE."""
        program, *arguments = self.options.command
        words = [shutil.which(program) or program, *arguments]
        words += [argument.partition("=")[2] for argument in arguments]
        words += [value for value in self.options.options.values() if isinstance(value, str)]
        return [Path(word) for word in words if _is_file(word)]


def _is_file(word: str) -> bool:
    try:
        return Path(word).is_file()
    except OSError:
        # Too long for a name, as the text of a whole program can be.
        return False
