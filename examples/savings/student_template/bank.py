# TODO: write the menu that the handout shows.
