"""Limits on requests and connections. docs/web.md lists them all."""

CONNECTIONS = 2000
WATCHERS = 1000  # Open streams of events.
WATCH_SECONDS = 30  # Then the stream ends, so a client that never reads cannot keep its place.
BODY_BYTES = 16 * 2**10
PAGE_SIZE = 1000
