"""Who is in the course, and whose each file is. Nothing here reads or keeps anything.

To learn why a file is somebody's, read owners.py.
"""
