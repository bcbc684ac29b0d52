"""An optional yes or no from a language model on the likeliest matches. See docs/second-opinion.md."""
