"""Review in a browser: the report's page, with a server that keeps corrections in a store."""
