"""Webhooks, syncs and imports: the one way from GitHub into the store."""
