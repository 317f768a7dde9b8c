"""Running instances: their rows, the one write path, jobs and live push."""
