"""Moodle 4.5's behaviour, quirks included: launches in `flavour`, LTI's services in `services` and `scores`, and its
own API in `web_services`, which lists the functions of each kind of source. Imports `site`, `flavour` and what lies
below them in `sandbox`, and never `canvas`.
"""
