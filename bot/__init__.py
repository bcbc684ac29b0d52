"""The service around the models: webhook, worker, GitHub, store, CLI and pages."""
