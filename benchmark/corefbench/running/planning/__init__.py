"""From settings to the systems, data and jobs of a run."""
