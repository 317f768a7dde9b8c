"""Agents and skills that people lend tasks to."""
