"""What `Chat` and `ChatChains` declare alike."""

from collections.abc import Mapping
from typing import ClassVar

from corefbench import CorefbenchError
from corefbench_systems.chat.asking import public_address, require_client
from corefbench_systems.chat.options import EndpointOptions

EXAMPLE_TOKENS = 200
"""An example is sent with every request, so it is a short passage."""


class OnEndpoint:
    needs: ClassVar[str] = "the extra chat, and a model on an endpoint, to which it sends the text"
    deterministic: bool
    pretrained_on: str
    shown_prompts: Mapping[str, str]

    def declare(self, options: EndpointOptions) -> None:
        require_client()
        self._address = public_address(options)
        self.shown_prompts = options.prompts()
        self.pretrained_on = f"{options.model}'s own data (the test data may be in it)"
        self.deterministic = options.fields.get("temperature") == 0 and not options.examples
        # Only with examples does it need a training split.
        self.trainable = lambda: options.examples > 0  # type: ignore[method-assign]

    @classmethod
    def trainable(cls) -> bool:
        return False

    def fingerprint(self) -> object:
        """The address may come from the environment."""
        return self._address


def require_examples(found: int, wanted: int) -> None:
    if found < wanted:
        raise CorefbenchError(f"the training split has only {found} examples to show, not {wanted}")
