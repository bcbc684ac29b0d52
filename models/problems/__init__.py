"""Groups of reports that are one thing, with their lead, fix and versions."""
