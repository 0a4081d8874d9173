"""Two SQLite files: the ledger, which is durable, and the cache, which is disposable."""
