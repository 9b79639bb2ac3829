"""Turns a learning platform's export into students, each with an agent."""
