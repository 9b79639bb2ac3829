"""Sign-in, and the pages of a team and of the admin. Only a server with teams has them."""
