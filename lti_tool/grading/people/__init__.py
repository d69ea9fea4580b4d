"""A course's people: the roster, roles, who was erased, and which students a member of staff may see. Imports no other
folder of `grading`.
"""
