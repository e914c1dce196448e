"""What an instructor does before anything is handed in: start, verify, hand out and export."""
