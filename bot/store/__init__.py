"""All of seenit's state, in SQLite or PostgreSQL. The same queries run on both."""
