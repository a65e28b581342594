"""What is kept on disk: finished jobs under their keys, and a run's record and folder."""
