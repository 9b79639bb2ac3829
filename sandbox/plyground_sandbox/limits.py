"""What one sandbox may use. docs/sandbox.md lists these."""

FOLDER_BYTES = 64 * 2**20
FOLDER_ENTRIES = 2000
TASKS = 128  # Processes and threads together.
