"""Where today's database has what the columns of earlier revisions held."""

from sqlalchemy import literal_column

#: Columns that nothing ever read.
DROPPED = {("answer", "ask_rank")}
#: Each query gives the value for one row of the old table.
MOVED = {
    ("answer", "mark_id"): "SELECT mark_id FROM standing WHERE answer_id = answer.id",
    ("answer", "scope"): "SELECT scope FROM standing WHERE answer_id = answer.id",
    ("answer", "grader_id"): "SELECT grader_id FROM standing WHERE answer_id = answer.id",
    ("mark", "question_id"): "SELECT question_id FROM criterion WHERE criterion.id = criterion_id",
}


def kept_columns(table):
    return [column for column in table.c if (table.name, column.name) not in DROPPED]


def where_it_is_now(column):
    query = MOVED.get((column.table.name, column.name))
    return literal_column(f"({query})", column.type).label(column.name) if query else column
