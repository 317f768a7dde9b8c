"""A person's own settings, absences and leaving."""
