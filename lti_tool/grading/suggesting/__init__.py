"""The engine's work on a question, and what follows from it: groups, suggestions, audits and automatic release. It is
the only folder that runs `nlp`'s models. Imports `release` and the folders below it.
"""
