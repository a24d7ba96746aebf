"""Errors, checks, the cache and threads: what every other package may use."""
