"""Turn the master notebook of Otter or nbgrader into an assignment. Start at `convert`."""
