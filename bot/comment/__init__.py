"""The wording of seenit's comment, and the care that keeps borrowed text from acting in it."""
