"""What the key says of each wording before the teacher has graded any: the features, and the scorer that weighs them.
A new scorer against the key goes here. Imports `grouping`, `running` and `reading`.
"""
