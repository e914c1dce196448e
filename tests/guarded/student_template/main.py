# Read a number, and print its double.
