"""From a file to its sections, or to a refusal that names the cause."""
