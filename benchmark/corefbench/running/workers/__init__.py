"""The processes that run jobs, and the pool that keeps them busy."""
