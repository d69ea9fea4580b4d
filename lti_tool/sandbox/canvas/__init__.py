"""Canvas's behaviour, quirks included: launches in `flavour`, LTI's services in `services` and `scores`, and its own
API in `oauth`, `gate` and `rest`, with a module of routes for each kind of quiz. Each quirk names the file of
instructure/canvas-lms that it follows. Imports `site`, `flavour` and what lies below them in `sandbox`, and never
`moodle`.
"""
