"""Chat models behind any endpoint that speaks OpenAI's chat completions."""

from corefbench_systems.chat.all_chains import ChatChains
from corefbench_systems.chat.one_item import Chat

__all__ = ["Chat", "ChatChains"]
