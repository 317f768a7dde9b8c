"""Event streams and websockets."""
