"""The tool talks to a platform's own addresses only."""

import pytest
from werkzeug import Request, Response

from lti_tool.db.platforms import Platform
from lti_tool.lms.errors import LmsError
from lti_tool.lms.roster import active_members
from tests.support.servers import HttpServer


@pytest.mark.parametrize("header", ["Location", "Link"])
def test_no_token_follows_a_redirect_or_a_paging_link_to_another_host(moodle, header):
    elsewhere, heard = HttpServer(), []
    elsewhere.app = Request.application(lambda request: heard.append(request) or Response("{}"))
    replies = {
        "Location": Response(status=302, headers={"Location": elsewhere.url}),
        "Link": Response('{"members": []}', headers={"Link": f'<{elsewhere.url}/more>; rel="next"'}),
    }
    moodle.server.app = Request.application(lambda r: replies[header] if r.path == "/members" else moodle.lms.app)
    with moodle.tool.session() as db, pytest.raises(LmsError, match=r"302|not registered as one of its sites"):
        list(active_members(moodle.tool.connection(db.get(Platform, 1)), "", f"{moodle.server.url}/members", None))
    elsewhere.close()
    assert heard == []
