"""Finds the posts that give a stuck reporter something to do, and quotes them."""

from models.workarounds.pooling import find_workarounds, pool_workarounds

__all__ = ["find_workarounds", "pool_workarounds"]
