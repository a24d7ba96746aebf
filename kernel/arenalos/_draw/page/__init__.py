"""The page: one HTML file that holds an arena's answers, and a map to click on."""
