"""Reading text without a model: wordings, spelling, denials, near misses, and what is known of each language, in
`languages`. Imports no other folder of `nlp`.
"""
