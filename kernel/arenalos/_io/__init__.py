"""Files, TOML and memory."""
