"""Checks a database against the rules, the seeds and itself."""
