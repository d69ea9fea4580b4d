"""Where an activity's answers came from: the assignment or quiz that it pulls, or the files that it has taken. These
are the records that a release consults; `intake` and `uploading` do the work. Imports no other folder of `grading`.
"""
