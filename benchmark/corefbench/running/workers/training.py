"""Train once: load a system's kept model where there is one, or else fit it and keep that."""

import logging
from pathlib import Path
from typing import Any

from corefbench.data.annotation import Split
from corefbench.plugins.base import BaseSystem
from corefbench.plugins.declarations import declared
from corefbench.running.workers.task import Kept, Send, Task
from corefbench.running.workers.watch import Watch, paused
from corefbench.store import models
from corefbench.store.reads import Present, Reads

_log = logging.getLogger("corefbench")


class Training(Split):
    """A split that notes whether its development split was ever asked for, or copied.

    A model that never saw it is the same with and without, so `--split dev` can score that one.
    """

    asked_for_dev = False

    def __getattribute__(self, name: str) -> Any:
        if name in ("dev", "__reduce_ex__"):
            object.__setattr__(self, "asked_for_dev", True)
        return object.__getattribute__(self, name)


def fit_once(system: BaseSystem, train: Training, task: Task, watch: Watch, send: Send) -> None:
    kept = task.kept
    assert kept

    def reads() -> Reads | None:
        recorded, changed, touched = watch.reads(task.code.versions)
        return None if changed or set(touched) - kept.outputs else recorded

    send("clock", False)
    with models.locked(kept.without_dev):
        found = None if kept.fresh else _find(kept)
        send("clock", True)
        if found:
            _log.info("%s uses the model that it trained earlier", task.source)
            watch.inherit(found[1])
            system.load(found[0])
            return
        if declared(system, "model_per_mentions"):
            system.gold_mentions = kept.gold_mentions
        system.fit(train, system.seed)
        try:
            # `save` may finish the training, so only afterwards is the key known.
            models.keep(kept.with_dev, system.save, reads)
            models.forget(kept.without_dev)
            if not train.asked_for_dev:
                models.rename(kept.with_dev, kept.without_dev)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            _log.warning("the model of %s is not kept, as saving it failed: %s", task.source, cause)


def _find(kept: Kept) -> tuple[Path, Reads] | None:
    with paused():
        present = Present({}, kept.outputs)
        found = filter(None, map(models.find, (kept.without_dev, kept.with_dev)))
        return next((model for model in found if present.matches(model[1])), None)
