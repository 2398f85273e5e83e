"""What libraries do to rows: tables, and handlers for what a table cannot say."""
