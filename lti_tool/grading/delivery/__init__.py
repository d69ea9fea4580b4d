"""The worker's side of a release: getting each frozen grade into the gradebook without damage, and reading it back.
Imports `release` and the folders below it.
"""
