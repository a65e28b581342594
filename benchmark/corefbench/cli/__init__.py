"""The command line, with one module for each command. Each imports what it needs when called."""

from corefbench.cli.app import main

__all__ = ["main"]
