"""One module for each form of `grade`. Each has a click `command` that gives the exit status."""
