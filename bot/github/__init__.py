"""seenit's side of GitHub's API. It never sleeps and never repeats a write: callers decide when to try again."""
