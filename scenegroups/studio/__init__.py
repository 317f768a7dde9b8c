"""The flows that build processes from a description."""
