"""Decides who meets whom, when, and from which opening."""
