"""From bytes to a table with a header, whatever it is about: CSV, workbooks, HTML and JSON. `layouts` tells from the
header which export it is. A new format goes here, and `reader` picks it. Imports no other folder of `files`.
"""
