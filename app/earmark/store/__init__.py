"""The database: tables, and the transactions on them."""
