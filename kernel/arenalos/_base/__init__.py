"""What every other package may use: errors, checks, derived values, files, memory and threads."""
