"""Values, interfaces and storage that every other part builds on."""
