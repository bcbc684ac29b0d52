"""The Flask app: the webhook, the health checks and the pages."""
