"""Jitted walks on a table: round its terrain, and round other models."""
