"""What happened in a check, in words for a beginner. Nothing here decides a score."""
