"""A session on files: the data, its schema, any model file, and the answers."""
