"""What `celery -A bot.work` loads. Nothing else imports it, because it reads the settings and opens the database."""

import logging

from bot.logs import configure_logging
from bot.service import Service
from bot.settings.environment import load_settings
from bot.work.broker import celery_app
from bot.work.worker import Worker

configure_logging(logging.INFO)
app = celery_app(settings := load_settings())
Worker(Service(settings), app)
