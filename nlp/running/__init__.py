"""Running the models, caching what they give, and `Texts`: a question's wordings as terms and vectors. Imports
`models` and `reading`.
"""
