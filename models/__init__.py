"""Errors, matching, workarounds and the backtest. Nothing here touches a network or a database."""
