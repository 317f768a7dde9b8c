"""The admin's pages about a process as a whole. `admin` has the rows of its draft."""
