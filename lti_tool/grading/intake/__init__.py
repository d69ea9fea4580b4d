"""How answers come in, and their versions: typed and handed in here, or pulled from the LMS. Every source ends in
`answers.store`, and a new kind of source that is no file starts here. Imports `launch` and the folders below it.
"""
