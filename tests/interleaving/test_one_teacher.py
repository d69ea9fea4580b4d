"""Any history of answers, decisions, undo, regrouping, releases and LMS faults, against a plain model of the rules."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from sqlalchemy import select

from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Standing
from lti_tool.db.rubrics import Mark
from nlp.reading.wording import wording_of
from tests.support.marking import offered, press

STUDENTS = st.sampled_from(["s1", "s2", "s3", "s4"])
TEXTS = st.sampled_from(["Canberra", "canberra.", "Sydney", "It is Sydney", "no idea"])
#: By name: points and feedback.
MARKS = {"Right": (2, "Well done."), "Near": (0.5, "Not the capital."), "Wrong": (0, "See the map.")}
CLUSTER, WORDING = 1, 2


class Course(RuleBasedStateMachine):
    def __init__(self, world):
        super().__init__()
        self.world = world
        world.lms.faults.clear()
        self.link, self.teacher = world.activity([("What is the capital of Australia?", "", "2")])
        for name, (points, feedback) in MARKS.items():
            self.teacher.add_mark(name, str(points), feedback)
        self.url = self.teacher.question()
        #: Each student's (version, text); the standing decisions, oldest first; what was released to each, in order.
        self.answers, self.decisions, self.released = {}, [], {}

    def mark_of(self, user):
        covering = [
            (scope, n, mark)
            for n, (scope, covered, mark) in enumerate(self.decisions)
            if (user, self.answers[user]) in covered
        ]
        return max(covering)[2] if covering else None

    @rule(user=STUDENTS, text=TEXTS)
    def answer(self, user, text):
        field = f"answer-{self.url.rsplit('/', 1)[1]}"
        page = self.world.launch(user, self.link).post("answers", **{field: text})
        assert page.status == (400 if user in self.released else 200)
        version, old = self.answers.get(user, (0, None))
        if page.status == 200 and text != old:
            self.answers[user] = (version + 1, text)

    @precondition(lambda self: self.answers)
    @rule(data=st.data(), mark=st.sampled_from(sorted(MARKS)), whole=st.booleans())
    def decide(self, data, mark, whole):
        links = self.teacher.get(self.url, mode="groups").all("#groups a[id^=open-]")
        page = self.teacher.get(data.draw(st.sampled_from(range(len(links))).map(links.__getitem__))["href"])
        rows, whole = page.all(".wording"), whole and bool(page.all(".cluster [name=target]"))
        rows = rows if whole else [rows[data.draw(st.integers(0, len(rows) - 1))]]
        # Who is in the group is read from the database: an answer that has not been placed yet is apart from its twins.
        cluster = page.one("#groups [aria-current]")["id"].removeprefix("open-").removeprefix("c")
        wordings = {wording_of(row.select_one(".text").get_text()) for row in rows}
        members = {
            u
            for u, (place, _) in self.stored().items()
            if str(place or "new") == cluster and wording_of(self.answers[u][1]) in wordings
        }
        if whole:
            # An ungraded answer is left out while others with its wording were singled out for another mark.
            singled = {
                wording_of(self.answers[u][1])
                for u in members
                if self.scope_of(u) == WORDING and self.mark_of(u) != mark
            }
            members = {u for u in members if self.mark_of(u) or wording_of(self.answers[u][1]) not in singled}
        assert self.teacher.give(mark, page, page.one(".cluster") if whole else rows[0]).status == 200
        scope = CLUSTER if whole else WORDING
        reached = [(self.scope_of(u), self.mark_of(u)) for u in members if self.scope_of(u) <= scope]
        if set(reached) - {(scope, mark)}:
            self.decisions.append((scope, {(u, self.answers[u]) for u in members}, mark))

    def scope_of(self, user):
        return max((scope for scope, covered, _ in self.decisions if (user, self.answers[user]) in covered), default=0)

    @precondition(lambda self: self.decisions)
    @rule()
    def undo(self):
        # Regroupings since her last decision are undone on the way to it.
        while offered(self.teacher)[0] == "the regrouping":
            assert press(self.teacher, "undo").status == 200
        assert press(self.teacher, "undo").status == 200
        self.decisions.pop()

    @rule(afresh=st.booleans(), fault=st.sampled_from([None, "drop-reply", "500", "throttle"]))
    def let_the_workers_run(self, afresh, fault):
        if afresh:
            self.teacher.post(f"{self.url}/analysis", afresh="")
        if fault:
            self.world.lms.fail(fault)
        self.world.work_once()

    @precondition(
        lambda self: any(self.mark_of(user) not in (None, *self.released.get(user, [])[-1:]) for user in self.answers)
    )
    @rule()
    def release(self):
        assert self.teacher.release().status == 200
        for user in self.answers:
            if (mark := self.mark_of(user)) and [mark] != self.released.get(user, [])[-1:]:
                self.released.setdefault(user, []).append(mark)

    def stored(self):
        query = (
            select(Person.lms_id, Answer.cluster, Mark.name)
            .select_from(Answer)
            .join(Person, Person.id == Answer.person_id)
        )
        query = (
            query.outerjoin(Standing, Standing.answer_id == Answer.id)
            .outerjoin(Mark, Mark.id == Standing.mark_id)
            .where(Answer.current, Answer.question_id == int(self.url.rsplit("/", 1)[1]))
        )
        with self.world.tool.session() as db:
            return {user: (cluster, mark) for user, cluster, mark in db.execute(query)}

    @invariant()
    def grades_follow_the_decisions(self):
        assert {user: mark for user, (_, mark) in self.stored().items()} == {
            user: self.mark_of(user) for user in self.answers
        }

    @invariant()
    def the_lms_holds_only_what_was_released_and_no_comment_twice(self):
        for user in self.answers:
            grade, released = self.link.grade(user), [MARKS[mark] for mark in self.released.get(user, [])]
            if grade:
                assert grade.score in [None, *(points for points, _ in released)]
                in_order = iter(feedback for _, feedback in released)
                assert all(comment in in_order for comment in grade.comments)
                assert grade.attempts <= 1

    def teardown(self):
        self.world.work()
        for user, marks in self.released.items():
            grade = self.link.grade(user)
            assert (grade.score, grade.comments[-1]) == MARKS[marks[-1]]


def test_any_history_keeps_the_rules(canvas):
    run_state_machine_as_test(lambda: Course(canvas), settings=settings(max_examples=8, stateful_step_count=30))
