"""Jitted sight and movement over convex prisms. It sees only arrays and numbers."""
