"""The classes that plugins subclass, and how plugins are found and held to the contract."""
