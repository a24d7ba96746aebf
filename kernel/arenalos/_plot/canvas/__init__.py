"""What every picture is drawn on and with. It knows nothing of arenas."""
