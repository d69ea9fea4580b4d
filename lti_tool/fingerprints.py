"""A short name for a value, which changes when the value does. A *seal* is the fingerprint of what a page showed."""

from hashlib import blake2s


def fingerprint(value: object) -> str:
    """For values whose `repr` is the same in every process, so no sets. Some fingerprints are stored."""
    return blake2s(repr(value).encode(), digest_size=8).hexdigest()
