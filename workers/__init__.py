"""The worker process: its threads, its housekeeping, and one thin RQ job for each kind of task, which hands ids to
`lti_tool.jobs` and leaves the work to `lti_tool.grading`. It may import `lti_tool` and `nlp`. Nothing imports it: jobs
are enqueued by name.
"""
