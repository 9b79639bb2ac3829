"""Teams, and the uploads and challenges with which they enter a hosted ladder."""
