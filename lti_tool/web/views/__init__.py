"""One blueprint, `pages`, per module. It lives inside a visit unless it names a prefix of its own."""
