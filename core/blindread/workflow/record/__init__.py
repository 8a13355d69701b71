"""Looking after the record."""
