"""A seeded history of everybody's steps, with what must hold after each.

A step says what it may change by returning a `Licence`. Everything else must be as it was.
"""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from html import escape
from random import Random

from tests.interleaving.classroom import QUESTIONS, RUBRIC_ID, STAFF, STUDENTS, own_words
from tests.support import uploading
from tests.support.term import fields, submit

SHARED_TEXTS = ("Canberra", "canberra.", "Sydney", "It is Sydney", "no idea")
STAFF_PAGES = ("", "release", "deliveries", "second-looks", "export", "upload", "edit")
#: No sum of marks comes to this, so it can only be a grade that was typed in the LMS.
TYPED_IN_THE_LMS = 0.25


@dataclass
class Licence:
    #: The cells whose grade may change, and by whose hand.
    regrade: set = field(default_factory=set)
    by: str | None = None
    #: Whether she was shown colleagues' grades that would change, and went on.
    confirmed: bool = False


class History:
    def __init__(self, classroom, seed):
        self.room = classroom
        self.world = classroom.world
        self.chance = Random(seed)
        self.log = []
        #: What each current answer must read, and every text that was handed in or pulled.
        self.texts = {place: cell.text for place, cell in classroom.cells().items()}
        self.handed_in = classroom.every_text()
        #: The grade that a text had when it was replaced.
        self.shelved = {}
        #: By activity and student: the totals that a teacher released, and those whom the LMS's own grade must stay.
        self.released = defaultdict(set)
        self.overridden = set()
        #: Pages that were opened earlier and are used later, as in a second tab.
        self.kept = defaultdict(list)

    def run(self, steps):
        weights = {
            self.hand_in: 5,
            self.give: 9,
            self.confirm_a_sheet: 6,
            self.clear: 1,
            self.change_the_rubric: 2,
            self.give_and_undo: 2,
            self.reverse: 3,
            self.edit_mark: 1,
            self.rearrange: 2,
            self.upload: 3,
            self.pull: 2,
            self.release: 4,
            self.grade_in_the_lms: 1,
            self.work: 3,
            self.race: 3,
        }
        for step in self.chance.choices(list(weights), list(weights.values()), k=steps):
            self.log.append(step.__name__)
            before = self.room.cells()
            licence = step() or Licence()
            self.check(before, licence)
        self.check_the_end()

    # Students

    def hand_in(self):
        self.prepare_hand_in()()

    def prepare_hand_in(self):
        student = self.chance.choice(STUDENTS)
        tab = self.room.tabs[student, "typed"]
        form = self.perhaps_older(student, tab.get()).html.select_one("#answers")
        if form is None:
            return lambda: None
        boxes = {int(box["name"].removeprefix("answer-")): box.get_text() for box in form.select("textarea")}
        edited = self.chance.sample(sorted(boxes), self.chance.randint(1, 2))
        typed = {id_: text for id_ in edited if (text := self.text_of(student)) != boxes[id_]}

        def send():
            page = submit(tab, form, **{f"answer-{id_}": text for id_, text in typed.items()})
            if page.status == 200:
                for question_id, shown in boxes.items():
                    as_it_was = self.texts.get((question_id, student), shown)
                    self.note_text(question_id, student, typed.get(question_id, as_it_was))
            else:
                assert not typed or student in self.room.released_to("typed"), page.error
                assert all(text in page.text for text in typed.values()), "a refused text is given back"

        return send

    def text_of(self, student):
        return self.chance.choice([*SHARED_TEXTS, own_words(student, 1), own_words(student, 2)])

    def note_text(self, question_id, student, text):
        self.texts[question_id, student] = text
        self.handed_in.add((question_id, student, text))

    def perhaps_older(self, purpose, page):
        self.kept[purpose] = [*self.kept[purpose][-2:], page]
        return self.chance.choice(self.kept[purpose]) if self.chance.random() < 0.3 else page

    # Staff at the grading page

    def desk(self, wanted=None):
        """Someone, her tab, and a question that has answers."""
        staff = self.chance.choice(STAFF)
        answered = sorted({question_id for question_id, _ in self.texts})
        question_id = wanted if wanted in answered else self.chance.choice(answered)
        (activity,) = (name for name, ids in QUESTIONS.items() if question_id in ids)
        return staff, self.room.tabs[staff, activity], question_id

    def open_a_group(self, tab, question_id):
        page = tab.get(f"questions/{question_id}", mode=self.chance.choice(["groups", "groups", "suggestions"]))
        links = page.all("#groups a[id^=open-]")
        return tab.get(self.chance.choice(links)["href"]) if links else page

    def hers(self, staff, question_id):
        return {(question_id, student) for student in self.room.seen_by(staff)}

    def give(self):
        return self.prepare_give(*self.desk())()

    def prepare_give(self, staff, tab, question_id):
        page = self.perhaps_older((staff, question_id), self.open_a_group(tab, question_id))
        targets = page.all("#answers [name=target]")
        if not targets or not page.all("[name=mark]"):
            return Licence
        form = {"target": self.chance.choice(targets)["value"]}
        form["mark"] = self.chance.choice(page.all("[name=mark]"))["value"]
        return lambda: self.settle(staff, tab, question_id, tab.post(page.one("#answers")["action"], **form))

    def confirm_a_sheet(self):
        staff, tab, question_id = self.desk(self.chance.choice([RUBRIC_ID, None]))
        page = tab.get(f"questions/{question_id}", **self.chance.choice([{"mode": "answers"}, {}]))
        page = self.perhaps_older((staff, question_id, "sheet"), page)
        if not page.all("#lines"):
            return None
        chosen = {box["name"]: self.chance.choice([box["value"], []]) for box in page.all("#lines [type=checkbox]")}
        if radios := page.all("#lines [type=radio]"):
            chosen[radios[0]["name"]] = self.chance.choice(radios)["value"]
        if page.all("#remark") and self.chance.random() < 0.3:
            chosen["adjustment"] = self.chance.choice(["-1", "1", ""])
        return self.settle(staff, tab, question_id, submit(tab, page.one("#answers"), **chosen))

    def clear(self):
        staff, tab, question_id = self.desk()
        page = self.open_a_group(tab, question_id)
        if not page.all("#clear"):
            return None
        form = fields(page.one("#answers")) | {"target": self.chance.choice(page.all("[name=target]"))["value"]}
        return self.settle(staff, tab, question_id, tab.post(page.one("#clear")["formaction"], **form))

    def change_the_rubric(self):
        """Its first item always stays, and earns something."""
        staff = self.chance.choice(["t1", "t2"])
        tab = self.room.tabs[staff, "typed"]
        page = self.perhaps_older((staff, "rubric"), tab.get(f"questions/{RUBRIC_ID}/rubric"))
        last = len(page.all(".criterion")) - 1
        change = self.chance.choice(
            [
                {"pasted": f"Item {len(self.log)} [{self.chance.choice([-1, 1])}]"},
                {f"criteria.{last}.marks.1.points": self.chance.choice("12")},
                {f"criteria.{last}.statement": f"Reworded {len(self.log)}"},
                {"change": f"remove:{last or 9}"},
            ]
        )
        page = submit(tab, page.one("#rubric"), fit="keep", **change)
        if "change" in change:
            page = submit(tab, page.one("#rubric"), fit="keep")
        confirmed = page.status == 409
        if confirmed:
            page = submit(tab, page.one("#rubric"), page.one("#confirm"))
        self.forget_the_shelf(RUBRIC_ID)
        return Licence(self.hers(staff, RUBRIC_ID) if confirmed else set(), staff, confirmed)

    def forget_the_shelf(self, question_id):
        self.shelved = {place: grade for place, grade in self.shelved.items() if place[0] != question_id}

    def settle(self, staff, tab, question_id, page):
        """Answer the page's question about colleagues' work, if it asks one."""
        confirmed = False
        if page.status == 409:
            button = self.chance.choice(page.all("button#keep, #replace"))
            confirmed = button["id"] == "replace"
            page = submit(tab, button.find_parent("form"), button)
        return Licence(self.hers(staff, question_id), staff, confirmed) if page.status == 200 else Licence()

    def press(self, tab, question_id, name):
        button = tab.get(f"questions/{question_id}").one(f"#{name}")
        return None if button.has_attr("disabled") else submit(tab, button.find_parent("form"), button)

    def give_and_undo(self):
        staff, tab, question_id = self.desk()
        before = self.room.cells()
        self.prepare_give(staff, tab, question_id)()
        if self.room.cells() != before:
            page = self.press(tab, question_id, "undo")
            if page.status == 409:
                submit(tab, page.one("#replace").find_parent("form"), page.one("#replace"))
            assert self.room.cells() == before, "undo puts every grade back"

    def reverse(self):
        staff, tab, question_id = self.desk()
        # Undoing a decision reaches the texts that are on the shelf too.
        self.forget_the_shelf(question_id)
        page = self.press(tab, question_id, self.chance.choice(["undo", "undo", "redo"]))
        return page and self.settle(staff, tab, question_id, page)

    def edit_mark(self):
        staff, tab, question_id = self.desk()
        buttons = tab.get(f"questions/{question_id}", mode="groups").all("#marks [name=mark]")
        if not buttons:
            return None
        mark_id = self.chance.choice(buttons)["value"]
        form = {"id": mark_id, "name": f"Mark {mark_id}", "points": self.chance.choice("012"), "feedback": ""}
        return self.settle(staff, tab, question_id, tab.post(f"questions/{question_id}/marks", **form))

    def rearrange(self):
        staff, tab, question_id = self.desk()
        page = self.open_a_group(tab, question_id)
        if (targets := page.all("#answers [name=target]")) and self.chance.random() < 0.6:
            tab.post(f"questions/{question_id}/moves", target=self.chance.choice(targets)["value"], to="new")
        else:
            self.settle(staff, tab, question_id, tab.post(f"questions/{question_id}/analysis", afresh=""))

    # Files and pulls

    def upload(self):
        staff = self.chance.choice(["t1", "t2"])
        tab = self.room.tabs[staff, "uploaded"]
        rows = {user: self.text_of(user) for user in self.chance.sample(STUDENTS, self.chance.randint(2, 5))}
        scores = {user: self.chance.choice(["", "", "0", "1"]) for user in rows}
        lines = [f"{user},{text},{scores[user]}" for user, text in rows.items()]
        preview = uploading.preview(self.world, tab, "\n".join(["student,answer,score", *lines]))
        if not preview.all("main form button.primary"):
            return None
        before = self.room.cells()
        assert uploading.take(tab, preview).status == 200
        self.world.work()
        after = self.room.cells()
        assert {user: after[3, user].text for user in rows} == rows
        marks_after = {place: cell.mark_ids for place, cell in after.items()}
        lost = [cell for place, cell in before.items() if cell.mark_ids - marks_after.get(place, set())]
        assert not lost or preview.all(".regrade"), "the preview says whose grades go"
        assert len(before.keys() - after.keys()) == uploading.counts(preview).get("removed", 0)

        if after != before and self.chance.random() < 0.4:
            assert uploading.take(tab, uploading.undo_page(tab)).status == 200
            self.world.work()
            assert self.room.cells() == before, "undo puts every text and grade back"
            return None
        self.texts = {place: text for place, text in self.texts.items() if place[0] != 3}
        self.texts |= {place: cell.text for place, cell in after.items() if place[0] == 3}
        return Licence({(3, user) for user in rows if scores[user]}, staff, confirmed=True)

    def pull(self):
        assignment = self.room.assignment
        for student in self.chance.sample(STUDENTS, 2):
            if self.chance.random() < 0.25:
                assignment.work_of(student).attempts.clear()
                self.texts.pop((4, student), None)
            else:
                text = self.text_of(student)
                self.world.course.hand_in(assignment, student, {1: escape(text)})
                self.note_text(4, student, text)
            self.overridden.discard(("pulled", student))
        self.room.tabs[self.chance.choice(["t1", "t2"]), "pulled"].post("pull")
        self.world.work()

    # Releases

    def release(self):
        self.prepare_release(self.chance.choice(list(QUESTIONS)))()

    def prepare_release(self, activity):
        staff = self.chance.choice(STAFF)
        tab = self.room.tabs[staff, activity]
        seals = self.perhaps_older((staff, activity), tab.get("release")).all("[name=seal]")
        totals = self.totals(activity)

        def send():
            if seals and submit(tab, seals[0].find_parent("form")).status == 200:
                for student in self.room.seen_by(staff) & totals.keys():
                    self.released[activity, student].add(totals[student])

        return send

    def totals(self, activity):
        """Of the students whose answers are all graded."""
        cells = self.room.cells()
        parts = {user: [cells.get((id_, user)) for id_ in QUESTIONS[activity]] for user in STUDENTS}
        complete = {user: own for user, own in parts.items() if all(cell and cell.points is not None for cell in own)}
        return {user: sum(cell.points for cell in own) for user, own in complete.items()}

    def grade_in_the_lms(self):
        activity = self.chance.choice(list(self.room.links))
        student = self.chance.choice(STUDENTS)
        # Canvas drops a grade when it is told of a hand-in, so the report must not be on its way.
        self.world.work()
        self.room.links[activity].override(student, TYPED_IN_THE_LMS)
        self.overridden.add((activity, student))

    def work(self):
        if fault := self.chance.choice([None, None, "drop-reply", "500", "throttle"]):
            self.world.lms.fail(fault)
        self.world.work_once()

    def race(self):
        """A hand-in, a release, a mark and the workers, all at the same moment."""
        closed_before = self.room.released_to("typed")
        actions = [self.prepare_give(*self.desk()), self.prepare_hand_in(), self.prepare_release("typed")]
        with ThreadPoolExecutor() as pool:
            running = [pool.submit(action) for action in actions]
            self.world.work_once()
        licence, *_ = [action.result() for action in running]
        for student in self.room.released_to("typed") - closed_before:
            assert student in self.totals("typed"), "a grade went out for a text that has been replaced"
        return licence

    # What must hold

    def check(self, before, licence):
        after = self.room.cells()
        assert {place: cell.text for place, cell in after.items()} == self.texts
        assert self.handed_in <= self.room.every_text()
        for place in before.keys() | after.keys():
            self.check_grade(place, before.get(place), after.get(place), licence)
        self.check_gradebook()

        _, tab, question_id = self.desk()
        tab = self.room.tabs["a1", next(name for name, ids in QUESTIONS.items() if question_id in ids)]
        tab.get(self.chance.choice([*STAFF_PAGES, f"insights/{question_id}"]))
        tab.get(f"questions/{question_id}", **self.chance.choice([{"mode": "answers"}, {"q": "number"}, {}]))
        self.open_a_group(tab, question_id)
        self.room.tabs[self.chance.choice(STUDENTS), self.chance.choice(list(self.room.links))].get()

    def check_grade(self, place, old, new, licence):
        if old and new and old.text == new.text:
            if (old.mark_ids, old.points) != (new.mark_ids, new.points):
                assert place in licence.regrade, f"{place} went from {old} to {new}"
                for criterion_id, tick in old.ticks.items():
                    is_kept = criterion_id in new.ticks and new.ticks[criterion_id][:2] == tick[:2]
                    assert is_kept or licence.confirmed or tick.grader == licence.by, f"{tick} was a colleague's"
            return
        if old and place not in licence.regrade:
            self.shelved[*place, old.text] = old.mark_ids
        elif old:
            self.shelved.pop((*place, old.text), None)
        if new and place not in licence.regrade and (*place, new.text) in self.shelved:
            assert new.mark_ids == self.shelved[*place, new.text], "a text that comes back has its grade"

    def check_gradebook(self):
        for activity in QUESTIONS:
            for student in STUDENTS:
                held = self.room.in_the_lms(activity, student)
                if (activity, student) in self.overridden:
                    assert held == TYPED_IN_THE_LMS, f"{student}'s grade in the LMS was replaced"
                else:
                    assert held is None or held in self.released[activity, student], f"{student} has {held}"

    def check_the_end(self):
        """Whatever is graded can still be released, and then is what the gradebook and the student's page say."""
        self.world.lms.faults.clear()
        for activity in QUESTIONS:
            tab = self.room.tabs["t1", activity]
            if seals := tab.get("release").all("[name=seal]"):
                assert submit(tab, seals[0].find_parent("form")).status == 200
            tab.post("deliveries", retry="")
            self.world.work()
            states = tab.states()
            for student, total in self.totals(activity).items():
                if (activity, student) not in self.overridden:
                    assert states[f"Student {student[1:]}"] == "sent", (activity, student, states)
                    assert self.room.in_the_lms(activity, student) == total
                    if activity in self.room.links:
                        assert f"Your grade: {total:g}/" in self.room.tabs[student, activity].get().text
