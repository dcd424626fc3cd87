"""The values that pass through the loop, and the interfaces that plug into it."""
