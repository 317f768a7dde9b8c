"""LLM agents: the model loop, its tools and its context."""
