"""Moodle 4.5's behaviour, quirks included."""
