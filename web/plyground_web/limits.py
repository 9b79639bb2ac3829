"""Limits on requests and connections. docs/web.md lists them all."""

CONNECTIONS = 2000
WATCHERS = 1000  # Open streams of events.
WATCH_SECONDS = 30  # Then the stream ends, so a client that never reads cannot keep its place.
# Each watcher fetches its page again after a change, so a crowd hears of changes less often.
REFRESHES_PER_SECOND = 40
LONGEST_SECONDS_BETWEEN_REFRESHES = 10
BODY_BYTES = 16 * 2**10
PAGE_SIZE = 1000

SESSION_SECONDS = 30 * 24 * 3600
FAILED_SIGN_INS_PER_MINUTE = 60  # From one address, which a whole class may share.
NEW_PEOPLE_PER_MINUTE = 300  # From one address.
CHANGES_PER_MINUTE = 120  # By one person.
READS_PER_MINUTE = 600  # Of a team's pages, by one person.
TRANSFERS = 500  # Uploads and downloads at once. Each is kept in a temporary file.
TRANSFERS_PER_TEAM = 3
TRANSFER_SECONDS = 1800
STALL_SECONDS = 60  # For an upload's next bytes.
