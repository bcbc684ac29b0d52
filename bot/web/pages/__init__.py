"""The pages that show a maintainer what the bot does. `routes.py` gives each its address."""
