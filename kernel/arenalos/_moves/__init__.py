"""The public functions for moves. Each checks what the games share, then asks the game."""
