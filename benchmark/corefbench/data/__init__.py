"""The data model. Every span is a half-open range of token indices over the whole document."""
