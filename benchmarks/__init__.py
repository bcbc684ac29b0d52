"""Measures quality, speed and memory beside their baselines, and refits the shipped weights. See docs/quality.md."""
