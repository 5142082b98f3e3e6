"""Homework that is an nbgrader or Otter notebook, graded by its own tests. docs/notebooks.md says what it promises.

authoring/   reads the instructor's notebooks, and builds a Notebook (model.py) by running their solution
work.py      reads a student's file; recognising.py and alignment.py match it to a Notebook
    placing.py   puts the tests among its statements
run.py       runs it, in the two processes of sandbox/
grading.py   turns runs into a result, in the words of feedback.py
"""
