"""Tables measured in inches."""
