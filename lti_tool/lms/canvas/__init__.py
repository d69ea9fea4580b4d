"""Where Canvas departs from the standard, or goes beyond it."""
