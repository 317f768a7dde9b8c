"""People in processes: who may do what, and the pages and calls through which they do it."""
