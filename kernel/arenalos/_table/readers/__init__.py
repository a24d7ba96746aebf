"""Tables from files and from public layouts."""
