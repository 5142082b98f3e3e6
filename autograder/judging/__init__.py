"""Turning what a student's code returned into a Report."""
