"""General helpers that know nothing of games: errors, settings, files and wording."""
