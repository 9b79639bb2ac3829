"""The database: its tables, what is written to them, and the queries that all readers share."""
