"""What C, C++ and Java share: syntax trees, a sandbox for the compiler, and test frameworks."""
