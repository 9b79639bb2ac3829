"""Makes a class's grade sheet and feedback from its matches."""
