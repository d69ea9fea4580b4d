"""From a table or an archive to a `Sheet` of answers, one module for each kind of export. A new kind goes here, with a
`Layout` in `formats.layouts` by which `reader` picks it. Imports `formats`, and not `output`.
"""
