"""Canvas's behaviour, quirks included, as its source describes it."""
