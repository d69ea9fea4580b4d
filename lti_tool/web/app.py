"""Assembling the web application."""

from importlib import import_module
from pkgutil import iter_modules

from flask import Flask, Response, g, request

from lti_tool.files.limits import MAX_FILE_BYTES, MEGABYTE
from lti_tool.lms.families import family_named
from lti_tool.runtime.registrations import registration_of
from lti_tool.runtime.tool import Tool
from lti_tool.settings import Settings
from lti_tool.web import access, context, views
from lti_tool.web.errors import handle_errors
from lti_tool.web.ids import IdConverter
from lti_tool.web.language import speak
from lti_tool.web.lms_waits import limit_lms_waits
from lti_tool.web.metrics import time_requests
from lti_tool.web.passages import stretches
from lti_tool.web.unsent import unsent_texts


def create_app(tool: Tool | None = None) -> Flask:
    app = Flask(__package__)
    app.extensions["groupgrade"] = tool or Tool(Settings())
    app.config.update(MAX_CONTENT_LENGTH=MAX_FILE_BYTES + MEGABYTE, MAX_FORM_MEMORY_SIZE=10 * MEGABYTE)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals["viewer"] = context.viewer
    app.jinja_env.globals["unsent_texts"] = unsent_texts
    app.jinja_env.globals["family_named"] = family_named
    app.jinja_env.globals["stretches"] = stretches
    app.url_map.converters["id"] = IdConverter
    time_requests(app)
    speak(app)
    handle_errors(app)
    app.url_value_preprocessor(access.take_visit_id)
    app.url_defaults(access.put_visit_id)
    limit_lms_waits(app)
    app.before_request(access.guard)
    app.before_request(access.gate)
    app.after_request(_protect)
    app.teardown_appcontext(context.close_db)
    for module in iter_modules(views.__path__):
        pages = import_module(f"{views.__name__}.{module.name}").pages
        app.register_blueprint(pages, url_prefix=access.PREFIX if pages.url_prefix is None else pages.url_prefix)
    return app


def _protect(response: Response) -> Response:
    response.headers["X-Content-Type-Options"] = "nosniff"
    if request.endpoint != "static":
        response.headers["Content-Security-Policy"] = _policy(response)
        response.headers["Referrer-Policy"] = "no-referrer"
        response.headers["Cache-Control"] = "no-store"
    return response


def _policy(response: Response) -> str:
    platform = " ".join(sorted(registration_of(g.platform).origins)) if "platform" in g else ""
    # An LMS that is not registered yet must be able to show why, and the result of registering. Neither has a form.
    stranger = response.status_code >= 400 or request.path.startswith("/lti/register/")
    framers = platform or ("*" if stranger else "'none'")
    own_only = "default-src 'self'; base-uri 'none'; object-src 'none'"
    return f"{own_only}; form-action 'self' {platform}; frame-ancestors {framers}"
