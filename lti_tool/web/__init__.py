"""Pages. A view parses, authorises, calls `grading` and renders."""
