"""Jitted traversal of hex arenas. It sees only arrays and numbers, and checks nothing."""
