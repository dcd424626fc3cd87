"""What an oracle can tell a session."""
