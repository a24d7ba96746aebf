"""Shots among models at any points, with no matrix and no Shapely after the first call."""
