"""LTI and each LMS's own services. LMS quirks live here and nowhere else: other code asks a `family.Family` what an LMS
does, never which one it is. A new LMS is a folder like `moodle` with a subclass of `Family`, listed in `families`. A
new kind of pulled source is a `sources.Source` in its LMS's folder, which that folder's `catalogue` offers and opens.
Imports only `messages`, `markup` and `markers`: no database and no Flask.
"""
