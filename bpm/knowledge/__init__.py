"""A tenant's documents, cut into passages that can be searched and cited."""
