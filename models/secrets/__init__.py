"""Masks the tokens, keys and passwords that people paste by accident, so that seenit never repeats one.

Secrets are looked for in the text as a person reads it, without its escapes, colours and invisible characters.
They are then cut out of the text as it was written, and everything else stays as it is.
"""

from models.secrets.disguises import MASK, Undisguised
from models.secrets.finding import find_secrets

__all__ = ["MASK", "mask_secrets"]

MAX_PASSES = 4


def mask_secrets(text: str) -> str:
    # A mask changes what its neighbours stand next to, so what was changed is read again.
    for _ in range(MAX_PASSES):
        reading = Undisguised(text)
        masked = reading.replace(sorted(find_secrets(reading.text)))
        if masked == text:
            break
        text = masked
    return text
