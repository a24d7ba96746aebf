"""Tables, from above and from the side."""
