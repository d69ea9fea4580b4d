"""Activities, marks, decisions and releases: what the tool does, apart from how it is shown."""
