"""Replays a tracker's past, and scores what seenit would have said."""
