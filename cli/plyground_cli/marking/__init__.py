"""Marks a class: from a learning platform's export to a grade sheet."""
