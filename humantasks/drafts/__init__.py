"""What people have typed and not yet sent."""
