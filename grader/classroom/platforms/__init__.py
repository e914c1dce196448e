"""What comes from a course platform and goes back to it: downloads, students and gradebooks."""
