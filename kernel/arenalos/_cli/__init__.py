"""The `arenalos` command: one module a subcommand, each of which defines `command`."""
