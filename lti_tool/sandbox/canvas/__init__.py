"""Canvas's behaviour, quirks included, as its source describes it: launches in `flavour`, LTI's services in `services`
and `scores`, and its own API in `oauth` and `rest`, which has the routes of each kind of source. Imports `site`,
`flavour` and what lies below them in `sandbox`, and never `moodle`.
"""
