"""Tenants, their people, and the boundary between them."""
