"""What the two games have in common, and the checks that every question passes."""
