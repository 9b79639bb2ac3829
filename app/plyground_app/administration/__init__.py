"""What an operator does to a referee or to a database."""
