"""From bytes to a table with a header, whatever it is about: CSV, workbooks, HTML and JSON. Imports no other folder of
`files`.
"""
