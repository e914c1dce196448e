"""GoogleTest, Catch2 and Unity. `descriptions` has what is particular to each."""
