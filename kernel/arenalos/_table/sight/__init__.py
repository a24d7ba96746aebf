"""From tables, models and rules to the arrays of the kernel, and back."""
