"""Showing a Report: in a terminal, or as a page."""
