"""Writes each student's feedback, as text and as a page. Other students have only pseudonyms."""

from plyground_app.marking.feedback_files.files import (
    FeedbackFiles,
    rewrite_feedback,
    write_feedback,
)

__all__ = ["FeedbackFiles", "rewrite_feedback", "write_feedback"]
