"""Grading point by point: see docs/rubrics.md. `reader` runs the models: `class_text` cuts the answers up, `matching`
and `evidence` compare them with a statement, by `weights`. `guide` and `results` learn from the teacher's ticks with
NumPy alone. Imports `learning`, `grouping`, `running` and `reading`.
"""
