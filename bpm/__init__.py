"""The process engine: the pure kernel and the Django apps that store and run it."""
