"""Background work: asking for it, whose turn is next, running it, and finding what was lost. A job's own logic lives
with its subject in `grading`, and `workers` joins the two. Imports `runtime` and what lies below it.
"""
