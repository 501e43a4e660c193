"""Measures controllers over many episodes."""
