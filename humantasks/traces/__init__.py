"""What the agents of a request said and did, for any page that shows it."""
