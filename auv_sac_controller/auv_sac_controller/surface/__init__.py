"""Policies for the research surface vessel."""
