"""Marking a class, and returning the marks to a course platform."""
