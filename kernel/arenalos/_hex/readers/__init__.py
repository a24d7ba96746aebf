"""Making hex arenas: from boards, arena files, arrays and other arenas."""
