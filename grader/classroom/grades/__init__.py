"""From stored results to grades: marks, lateness, adjustments, and the files about the class."""
