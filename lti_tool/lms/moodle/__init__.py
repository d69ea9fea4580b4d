"""Where Moodle departs from the standard, or goes beyond it."""
