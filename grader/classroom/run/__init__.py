"""Grade a class on local processes or on a cluster. Start at `class_run`."""
