"""The page on which people talk to the studio."""
