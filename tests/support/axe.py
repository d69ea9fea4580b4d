"""axe-core, held to WCAG 2.1 A and AA."""

from axe_playwright_python.sync_playwright import Axe

_OPTIONS = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"], "iframes": False}


def violations(page):
    """One line per offending element of a Playwright page or frame: `assert violations(page) == []`."""
    found = Axe().run(page, options=_OPTIONS).response["violations"]
    return [
        f"{rule['id']} at {node['target']}: {' '.join(node['failureSummary'].split())}"
        for rule in found
        for node in rule["nodes"]
    ]
