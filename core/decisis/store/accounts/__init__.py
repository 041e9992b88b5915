"""Members, teams, and the rows that are kept off the trail, such as tokens."""
