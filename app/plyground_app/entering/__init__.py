"""What an entrant does on a hosted ladder: sign in, upload, and look after a team."""
