"""Private files in a request's form."""
