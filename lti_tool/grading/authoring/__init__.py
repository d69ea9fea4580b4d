"""What a teacher sets up: an activity, its questions and keys, its closing time, the settings form, and reuse of
earlier activities. Imports `suggesting` and the folders below it.
"""
