"""Celery's app and tasks, the sweeper that feeds them, and what each kind of job does."""
