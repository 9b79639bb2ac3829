"""Makes a class's grade sheet and feedback from its matches. `reporting` is the way in."""
