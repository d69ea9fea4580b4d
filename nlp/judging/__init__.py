"""What the key says of each wording before the teacher has graded any. `key_features` measures, `scorer` weighs, and
`key` has the last word. A new scorer against the key goes here. Imports `grouping`, `running` and `reading`.
"""
