"""Grading point by point: see docs/rubrics.md. `passages` cuts the answers up, `matching` and `evidence` compare them
with a criterion, and `guide` learns from the teacher's ticks. Imports `grouping`, `running` and `reading`.
"""
