"""Results as files: read from elsewhere for `rate`, and written for `export`."""
