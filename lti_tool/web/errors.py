"""Pages that say what went wrong."""

from flask import Flask, g, render_template
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import OperationalError
from werkzeug.exceptions import HTTPException

from lti_tool.files.limits import MAX_FILE_BYTES, MEGABYTE
from lti_tool.lms.errors import TransientError
from lti_tool.logs import log_unexpected
from lti_tool.messages import N_, UserError
from lti_tool.runtime.forms import FieldError
from lti_tool.web import context

_HTTP = {
    403: N_("This page is not open to you. Open groupgrade again from your course."),
    404: N_("There is no such page in this activity."),
    413: N_("That is too much to take at once. A file can have %(most)s MB at most."),
}


def refuse(error: UserError) -> None:
    """Drop the request's changes, and have the page that is rendered next show why."""
    context.db().rollback()
    g.error = error.message
    g.misfilled = error if isinstance(error, FieldError) else None


def problem(template: str, status: int, /, **values: object) -> ResponseReturnValue:
    refuse(UserError(template, **values))
    return render_template("problem.html"), status


def handle_errors(app: Flask) -> None:
    @app.errorhandler(UserError)
    def refused(error: UserError) -> ResponseReturnValue:
        return problem(error.template, 400, **error.values)

    @app.errorhandler(TransientError)
    def lms_unavailable(error: TransientError) -> ResponseReturnValue:
        return problem(error.template, 503, **error.values)

    @app.errorhandler(HTTPException)
    def http(error: HTTPException) -> ResponseReturnValue:
        status = error.code or 400
        return problem(
            _HTTP.get(status, N_("The request was not understood.")), status, most=MAX_FILE_BYTES // MEGABYTE
        )

    @app.errorhandler(OperationalError)
    def unavailable(error: OperationalError) -> ResponseReturnValue:
        log_unexpected(error)
        return problem(
            N_("The database is not answering, so that may not have been saved. Try again in a moment."), 503
        )

    @app.errorhandler(Exception)
    def unexpected(error: Exception) -> ResponseReturnValue:
        log_unexpected(error)
        return problem(N_("Something unexpected went wrong (%(error)s)."), 500, error=type(error).__name__)
