"""The company that `ooder demo` serves."""
