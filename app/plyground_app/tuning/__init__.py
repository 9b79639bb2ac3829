"""`tune`: finds better options for an agent, through refereed matches."""
