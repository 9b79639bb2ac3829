"""Plans a tournament from its settings, and plays, resumes or serves it."""
