class UserError(Exception):
    """A mistake that the user can mend. The message is one line, and says what is wrong and what to do."""
