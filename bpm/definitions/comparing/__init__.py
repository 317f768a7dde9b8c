"""What changed between two documents: `changes` says it in words, and `picture` draws it."""
