"""Where Moodle departs from the standard, or goes beyond it: `family` sums that up, `ags` mends its grade service, and
the rest pulls and writes back through its web services. A new kind of source goes beside `assignment` and `quiz`, with
its key in `catalogue` and its functions in `service.FUNCTIONS` and in the plugin's db/services.php. Imports the modules
of `lms` that name no LMS, and never `canvas` or `families`.
"""
