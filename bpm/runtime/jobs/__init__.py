"""Work outside the transaction. A job's row is the truth; all that wakes a worker is a doorbell."""
