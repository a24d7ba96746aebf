"""What live games need: a few shots at a time, on terrain that keeps changing."""
