"""The command line, with one module for each command. Each imports what it needs when called."""

__all__ = ["main"]


def main() -> None:
    from corefbench.cli import app

    app.main()
