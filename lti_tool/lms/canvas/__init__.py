"""Where Canvas departs from the standard, or goes beyond it: `family` sums that up, `ags` mends its grade service, and
the rest pulls and writes back through its REST API, in a teacher's name. A new kind of source goes beside
`classic_quiz` and `new_quiz`, is picked in `catalogue`, and lists its addresses in `oauth.SCOPES`. Grades are written
in `submission_grades` and `question_grades`. Imports the modules of `lms` that name no LMS, and never `moodle` or
`families`.
"""
