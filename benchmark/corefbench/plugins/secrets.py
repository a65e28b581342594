"""Find the secrets among options, and keep them out of all that is written or shown."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from urllib.parse import quote, unquote

import pydantic

from corefbench.errors import CorefbenchError

MASK = "***"
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ANYWHERE = {"password", "passwd", "passphrase", "secret"}
_LAST = {"key", "apikey", "token", "authorization", "credentials"}
_POINTERS = {"file", "path", "env", "var", "variable"}
_PASSWORD = re.compile(r"(?<=://)([^\s/:@]*:)([^\s/]+)(?=@)")
_ASSIGNMENT = re.compile(r"""(?<![\w-])([\w-]+)(?:=|": *"|: (?=Bearer ))(?:Bearer )?([^\s&"']+)""")
_FLAG = re.compile(r"""(?<!\S)--?([\w-]+) +(?!-)(?:"([^"]+)"|'([^']+)'|(\S+))""")
_SHORTEST = 4
"""A shorter secret is masked only as a whole value, or every message would be full of masks."""


def is_secret_name(name: str) -> bool:
    """api_key and HF_TOKEN are. max_tokens, tokenizer and password_file are not."""
    words = [word.lower() for word in _WORD.findall(name)]
    if not words or words[-1] in _POINTERS:
        return False
    return words[-1] in _LAST or not _ANYWHERE.isdisjoint(words)


def secrets_in(value: object, name: str = "") -> Iterator[str]:
    """The secrets in nested values: by their type, by their name, or inside a longer text."""
    match value:
        case pydantic.SecretStr() | pydantic.Secret():
            yield str(value.get_secret_value())
        case pydantic.SecretBytes():
            yield value.get_secret_value().decode(errors="replace")
        case Mapping():
            for key, item in value.items():
                yield from secrets_in(item, str(key))
        case list() | tuple():
            for before, item in zip([None, *value], value, strict=False):
                is_flag = isinstance(before, str) and re.fullmatch(r"--?[\w-]+", before)
                yield from secrets_in(item, str(before) if is_flag else name)
        case str() if is_secret_name(name):
            yield from (value, value.removeprefix("Bearer "))
        case str() | pydantic.AnyUrl():
            text = str(value)
            yield from (password for _, password in _PASSWORD.findall(text))
            for label, *found in (*_ASSIGNMENT.findall(text), *_FLAG.findall(text)):
                if is_secret_name(label):
                    yield "".join(found)


def secrets_named_by(options: Mapping[str, object]) -> Iterator[str]:
    """The values of the variables that options such as key_env name, whatever those are called."""
    for option, variable in options.items():
        about, _, last = option.rpartition("_")
        if last in ("env", "var", "variable") and is_secret_name(about):
            yield os.environ.get(str(variable), "").strip()


class Secrets:
    """The secrets that one command has come across so far."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self._values: set[str] = set()
        self._spellings: list[str] = []
        self._unknown: set[str] = set()
        self.add(values)

    def add(self, more: Iterable[str]) -> None:
        self._values.update(filter(None, more))
        spellings = {
            spelling
            for value in self._values
            for spelling in (
                value,
                repr(value)[1:-1],
                quote(value, "", errors="replace"),
                unquote(value),
            )
            if len(spelling) >= _SHORTEST
        }
        # The longest first, since one secret may hold another.
        self._spellings = sorted(spellings, key=len, reverse=True)

    def add_unknown(self, plugin: str) -> None:
        """A plugin that failed has not said which of its options are secrets, so all count."""
        self._unknown.add(plugin)

    def hide(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, MASK)
        return _PASSWORD.sub(rf"\1{MASK}", text)

    def hide_in(self, value: Any) -> Any:
        """In nested JSON values."""
        match value:
            case str():
                return MASK if value in self._values else self.hide(value)
            case dict():
                return {key: self.hide_in(item) for key, item in value.items()}
            case list():
                return [self.hide_in(item) for item in value]
        return value

    def hide_in_command(self, command: str) -> str:
        words = []
        for target, sign, value in (word.partition("=") for word in shlex.split(command)):
            unknown = sign and target.rpartition(".")[0] in self._unknown
            words.append(self.hide(target) + sign + (MASK if unknown else self.hide_in(value)))
        return shlex.join(words)


_current: ContextVar[Secrets] = ContextVar("secrets")


def known_secrets() -> Secrets:
    return _current.get(None) or Secrets()


@contextmanager
def keeping_secrets(given: object = None) -> Iterator[Secrets]:
    """Collect a command's secrets, and hide them in the error that may end it.

    It starts with those in `given` and in the environment, since a plugin may print either.
    """
    secrets = Secrets(secret for secret in secrets_in(os.environ) if len(secret) >= 8)
    secrets.add(secrets_in(given))
    token = _current.set(secrets)
    try:
        yield secrets
    except CorefbenchError as error:
        if (hidden := secrets.hide(str(error))) == str(error):
            raise
        raise CorefbenchError(hidden) from None
    finally:
        _current.reset(token)
