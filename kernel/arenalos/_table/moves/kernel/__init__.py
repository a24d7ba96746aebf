"""The jitted half of ranking many states on a table."""
