"""From a table or an archive to a `Sheet` of answers, one module for each kind of export. A new kind of file goes here,
and `reader` picks it. Imports `formats`.
"""
