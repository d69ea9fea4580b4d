"""A submission's comment is stored as it was sent, and read as HTML."""

import re

from lxml import etree

_TAG = re.compile(r"</?[a-z][^>]*>", re.IGNORECASE)


def in_the_api(comment: str) -> str:
    """Its text, so that whatever looks like a tag is lost (lib/api/v1/submission_comment.rb)."""
    page = etree.HTML(f"<div>{comment}")
    return str(page.xpath("string()"))


def on_the_page(comment: str) -> str:
    """What a student reads: HTML if it has a tag, and otherwise the very text (`containsHtmlTags` in ui/)."""
    if not _TAG.search(comment):
        return comment
    lines = re.split(r"<br\s*/?>", comment)
    return "\n".join(" ".join(in_the_api(line).split()) for line in lines)
