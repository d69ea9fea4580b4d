"""What the key says of each wording before the teacher has graded any. `key_features` measures, `signs` turns that
into a model's inputs, `scorer` weighs them, `vetoes` holds sure suggestions back, and `key` puts these together.
A new scorer against the key goes here. Imports `grouping`, `running` and `reading`.
"""
