"""Class lists, Canvas gradebooks and Moodle worksheets: reading them, and filling marks into a copy."""
