"""Where today's database has what the columns of earlier revisions held."""

from sqlalchemy import literal_column

#: Columns that nothing ever read, a pass or fail that is now a mark, and the settings of automatic release.
DROPPED = {
    ("answer", "ask_rank"),
    ("answer", "suggestion"),
    *(("audit", name) for name in ("pass_threshold", "pass_mark_id", "fail_mark_id", "releaser_id")),
}
#: Each query gives the value for one row of the old table.
MOVED = {
    ("answer", "mark_id"): "SELECT mark_id FROM standing WHERE answer_id = answer.id",
    ("answer", "scope"): "SELECT scope FROM standing WHERE answer_id = answer.id",
    ("answer", "grader_id"): "SELECT grader_id FROM standing WHERE answer_id = answer.id",
    ("answer", "p_pass"): "SELECT probability FROM suggestion WHERE answer_id = answer.id",
    ("answer", "nearest"): "SELECT nearest FROM suggestion WHERE answer_id = answer.id",
    ("audited_answer", "suggestion"): "pool",
    ("mark", "question_id"): "SELECT question_id FROM criterion WHERE criterion.id = criterion_id",
}


def kept_columns(table):
    return [column for column in table.c if (table.name, column.name) not in DROPPED]


def where_it_is_now(column):
    query = MOVED.get((column.table.name, column.name))
    return literal_column(f"({query})", column.type).label(column.name) if query else column
