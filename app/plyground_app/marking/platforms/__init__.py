"""Writes marks and feedback in the forms that Canvas, Moodle and Gradescope import."""
