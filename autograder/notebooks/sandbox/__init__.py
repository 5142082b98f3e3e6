"""What runs in a student's two processes: the worker holds their code, and the tester holds the tests.

They never speak directly. The grader passes on the tester's questions and the worker's replies, and takes a verdict
only from the process that it gave the test to.
"""
