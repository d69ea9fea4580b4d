"""The editor's form. Only its shape is checked here: `authoring.activities` checks what was typed, and says why."""

from typing import Annotated, Any

from flask import abort, request
from pydantic import BaseModel, BeforeValidator, Field, Json, ValidationError, model_validator
from werkzeug.datastructures import MultiDict

from lti_tool.grading.authoring.activities import Draft, QuestionDraft
from lti_tool.web.ids import parse_id

#: Every question sends these, so they come as parallel lists.
_LISTED = ("id", "prompt", "key", "points")
#: A question may leave these out, so their names end in its position.
_NUMBERED = ("original", "with-examples", "drop-examples")


def _id_or_nothing(text: str) -> int | None:
    row_id = parse_id(text)
    if text and row_id is None:
        raise ValueError("not an id")
    return row_id


#: A browser sends a checkbox only if it is ticked.
_Ticked = Annotated[bool, BeforeValidator(lambda _: True)]


class _Question(BaseModel):
    #: Without an id it is a new question.
    id: Annotated[int | None, BeforeValidator(parse_id)]
    prompt: str
    key: str
    points: str
    original_id: Annotated[int | None, BeforeValidator(_id_or_nothing)] = Field(None, alias="original")
    with_examples: _Ticked = Field(False, alias="with-examples")
    drop_examples: _Ticked = Field(False, alias="drop-examples")


class _Form(BaseModel):
    title: str
    pipeline: str
    language: str | None = None
    revision: int
    closes: str | None = None
    time_zone: str = "UTC"
    close_now: _Ticked = False
    opened: Json[dict[str, str]] = {}
    questions: list[_Question]

    @model_validator(mode="before")
    @classmethod
    def _nested(cls, form: MultiDict[str, str]) -> dict[str, Any]:
        return {**form.to_dict(), "revision": form.get("revision", 0, type=int), "questions": _questions(form)}


def _questions(form: MultiDict[str, str]) -> list[dict[str, str]]:
    """Each question's fields, under their plain names."""
    lists = [form.getlist(name) for name in _LISTED]
    questions = []
    for position, values in enumerate(zip(*lists, strict=False)):
        fields = dict(zip(_LISTED, values, strict=True))
        for name in _NUMBERED:
            if f"{name}-{position}" in form:
                fields[name] = form[f"{name}-{position}"]
        questions.append(fields)
    return questions


def posted_draft() -> Draft:
    try:
        form = _Form.model_validate(request.form)
    except ValidationError:
        abort(400)
    questions = [QuestionDraft(**question.model_dump()) for question in form.questions]
    return Draft(**form.model_dump(exclude={"questions"}), questions=questions)
