"""What the systems that link parsed mentions share: mentions, arcs, clusters and thresholds."""
