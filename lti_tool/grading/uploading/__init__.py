"""Answers from a file: its preview, the plan of what it would change, writing that in pieces, and undoing it. The file
itself is read by `files`. Imports `intake` and the folders below it.
"""
