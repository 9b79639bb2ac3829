"""What a user can do. It takes typed settings, emits events and returns values.

Nothing here exits or touches signals, and only `display` prints, when an entry point asks it to.
"""
