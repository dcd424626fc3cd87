"""Tables, whose features are columns and the words of any text columns."""
