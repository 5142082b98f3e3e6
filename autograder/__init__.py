"""The engine behind `buquan` and `grade.py`. docs/architecture.md is the map."""
