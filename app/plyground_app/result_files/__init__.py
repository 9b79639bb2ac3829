"""Results as files: read for `rate`, and written for `export`."""
