"""Pictures, as SVG. Importing these loads no web server."""
