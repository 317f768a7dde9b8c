"""What every REST endpoint shares: authentication, JSON, problems and pagination."""
