"""Offline HTML pages and their figures."""
