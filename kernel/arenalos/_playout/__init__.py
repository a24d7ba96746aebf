"""Many games between two forces under each variant, and what they show."""
