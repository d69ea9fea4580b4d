"""From a verified launch to a visit: the person, the activity that the link opens, and what the LMS lets a member of
staff grade. Imports `authoring` and the folders below it.
"""
