"""What a plugin may declare besides its work.

A plugin that is older than one of these names may use it for ends of its own. So a value counts
only if it has the documented form. Give every new attribute of the base classes an entry here.
"""

import inspect
import logging
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from corefbench.cache import CacheFolder
from corefbench.data.languages import language_code
from corefbench.plugins.measure import Measure
from corefbench.plugins.resources import Resources


class _Form(NamedTuple):
    default: Any
    words: str
    fits: Callable[[Any], bool]
    of_class: bool = False
    """An instance cannot set it."""


def _all(fits: Callable[[Any], object]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, tuple | list | set | frozenset) and all(map(fits, value))


def _is(kind: type) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, kind)


def _is_measure(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Measure)


def _are_languages(value: object) -> bool:
    return bool(language_code(value)) or _all(language_code)(value)


def _takes_one(value: Any) -> bool:
    return inspect.ismethod(value) and len(inspect.signature(value).parameters) == 1


_TEXT = _Form("", "a string", _is(str))
_FLAG = _Form(False, "True or False", _is(bool), of_class=True)
_CACHE_FOLDERS = _Form((), "a tuple of corefbench.CacheFolder", _all(_is(CacheFolder)), True)
SYSTEM_FORMS = {
    "bibtex": _TEXT,
    "cache_folders": _CACHE_FOLDERS,
    "independent": _FLAG,
    "languages": _Form((), 'a tuple of ISO 639 codes, such as ("en",)', _are_languages),
    "licence": _TEXT,
    "model_per_mentions": _FLAG,
    "resources": _Form(Resources(), "a corefbench.Resources", _is(Resources)),
    "shown_prompts": _Form({}, "a mapping from labels to prompts", _is(Mapping)),
}
DATASET_FORMS = {
    "bibtex": _TEXT,
    "cache_folders": _CACHE_FOLDERS,
    "document_labels": _Form(lambda _: {}, "a method that takes a document", _takes_one),
    "main_measure": _TEXT,
    "measures": _Form((), "a tuple of subclasses of corefbench.Measure", _all(_is_measure), True),
    "official_folds": _Form((), "a sequence of mappings of options", _all(_is(Mapping))),
}
_FORMS = SYSTEM_FORMS | DATASET_FORMS


def declared(plugin: object, name: str) -> Any:
    """Of a plugin's class or instance: its value, or else the default."""
    form, value = _FORMS[name], _value(plugin, name)
    return value if form.fits(value) else form.default


def warn_of_ignored(label: str, plugin: object, forms: Mapping[str, _Form]) -> None:
    """The author may have meant a declaration, and got its form wrong."""
    for name, form in forms.items():
        if (value := _value(plugin, name)) is not None and not form.fits(value):
            logging.getLogger("corefbench").warning(
                "corefbench ignores the attribute %s of %s, as it is not %s",
                *(name, label, form.words),
            )


def _value(plugin: object, name: str) -> object:
    if _FORMS[name].of_class and not isinstance(plugin, type):
        plugin = type(plugin)
    # A `__getattr__` would ask a model that the plugin wraps, and may not have loaded yet.
    if inspect.getattr_static(plugin, name, None) is None:
        return None
    return getattr(plugin, name, None)
