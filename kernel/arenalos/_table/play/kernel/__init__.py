"""Jitted code for walking round other models."""
