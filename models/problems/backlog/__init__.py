"""The open issues that can be closed: `twins.py` finds pairs, `sameness.py` rates them, and `rows.py` groups them."""
