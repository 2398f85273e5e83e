"""What libraries do to rows: tables, and beside them handlers for what a table cannot say."""
