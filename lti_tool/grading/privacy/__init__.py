"""What is stored about a person or a course: exporting it, the log of decisions, erasure and the retention period.
It follows foreign keys, so a new table needs no code here. May import every other folder of `grading`.
"""
