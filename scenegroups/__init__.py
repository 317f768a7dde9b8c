"""Scene groups, and the studio that is built on them."""
