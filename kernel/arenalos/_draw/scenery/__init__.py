"""How an arena looks from above, for pictures and for the page. It needs no matplotlib."""
