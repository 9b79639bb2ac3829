"""The protocol's messages as plain records and sentences, for the terminal and the pages."""
