"""Jitted code for bulk work. It sees only arrays and numbers, and checks nothing."""
