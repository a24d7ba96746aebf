"""Jitted search and scoring."""
