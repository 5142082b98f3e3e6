"""Marking a class. A term keeps only its inputs and its results; the rest is worked out afresh on every run.

    download.py, rosters/  ─▶  stored/  ─▶  whose/  ─▶  grades/  ─▶  outputs/
    what was given             the record   owners      marks        tables, pages, rosters' copies, nbgrader

mark.py is the command, and term.py that chain. session.py, submission.py and marker.py run students' code.
"""
