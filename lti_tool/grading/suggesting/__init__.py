"""The engine's work on a question, and what follows from it: groups, suggestions, proposed items, the teacher's next
step, audits and automatic release. It is the only folder that runs `nlp`'s models.

Imports `release` and the folders below it.
"""
