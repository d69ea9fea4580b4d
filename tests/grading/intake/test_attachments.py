"""Answers with a picture or a file, from an uploaded archive to the teacher's download."""

import io
import zipfile

from sqlalchemy import func, select, update

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer, Attachment
from lti_tool.db.courses import Course, Person
from lti_tool.db.files import UploadedFile
from lti_tool.grading.intake import answers
from lti_tool.grading.intake.attachments import Enclosure
from lti_tool.grading.privacy import erasure
from tests.files.samples import attached
from tests.files.workbooks import archive
from tests.support.suggesting import entries
from tests.support.uploading import counts, preview, take, upload, work, worksheet

with zipfile.ZipFile(io.BytesIO(attached("picture-only.zip"))) as _original:
    MEMBERS = {name: _original.read(name) for name in _original.namelist()}
PICTURES = [content for name, content in MEMBERS.items() if name.endswith(".png")]
WORKSHEET = worksheet("", "", "", first_number=101)


def stored(world):
    with world.tool.session() as db:
        return db.scalars(select(Answer).filter_by(current=True).order_by(Answer.person_id)).all()


def download(teacher, answer):
    form = teacher.get(f"attachments/{answer.id}").one("#files")
    return teacher.post(form["action"], file=form.button["value"]).reply


def test_each_picture_stands_alone_and_can_be_seen(moodle):
    _, teacher = moodle.activity()
    upload(moodle, teacher, attached("picture-only.zip"), WORKSHEET)
    moodle.work()
    pictures = stored(moodle)
    assert len({answer.wording for answer in pictures}) == 3
    assert {(own.attached, own.cluster, own.probability, own.sure) for own in entries(moodle).values()} == {
        ("picture", None, None, False)
    }
    replies = [download(teacher, answer) for answer in pictures]
    assert sorted(reply.content for reply in replies) == sorted(PICTURES)
    assert replies[0].headers["Content-Disposition"] == "attachment; filename=image.png"
    assert replies[0].headers["Content-Type"] == "application/octet-stream"

    page, _ = teacher.find("[img: image.png]")
    links = page.all("a.attached")
    assert [link.get_text() for link in links] == ["has a picture"] * 3
    assert teacher.get(links[0]["href"]).all("#files")

    teacher.grade({"[img: image.png]": "Correct"})
    assert sorted(points or 0 for _, points in work(moodle).values()) == [0, 0, 2]
    assert counts(preview(moodle, teacher, WORKSHEET)) == {"same": 3}
    redrawn = {name: content.replace(PICTURES[1], b"redrawn") for name, content in MEMBERS.items()}
    page = preview(moodle, teacher, archive(redrawn), WORKSHEET)
    assert (counts(page)["same"], counts(page)["replaced"]) == (2, 1)
    take(teacher, page)
    assert b"redrawn" in [download(teacher, answer).content for answer in stored(moodle)]


def test_files_are_for_those_who_see_the_student_and_are_erased_with_her(moodle):
    _, teacher = moodle.activity()
    _, neighbour = moodle.activity()
    upload(moodle, teacher, attached("picture-only.zip"), WORKSHEET)
    first = stored(moodle)[0]
    address = f"attachments/{first.id}"
    own = teacher.get(address).one("#files button")["value"]
    assert teacher.post(address, file=int(own) % 3 + 1).status == 404
    assert neighbour.get(address).status == neighbour.post(address, file=own).status == 404
    with moodle.tool.session.begin() as db:
        db.execute(update(Person).filter_by(lms_id="t1").values(limited=True))
    assert teacher.get(address).status == teacher.post(address, file=own).status == 404

    with moodle.tool.session.begin() as db:
        erasure.erase_people(db, db.scalar(select(Course)), Person.id == first.person_id)
        assert [db.scalar(select(func.count()).select_from(own)) for own in (Attachment, UploadedFile)] == [2, 0]


def test_pulled_work_links_to_the_lms_and_a_report_says_where_to_look(moodle):
    _, teacher = moodle.activity()
    report = "Email address,State,Response 1\ns1@example.com,Finished,Attachments: a.pdf (2 KB)\n"
    upload(moodle, teacher, report, question="1")
    (answer,) = stored(moodle)
    assert "handed in a file" in (page := teacher.get(f"attachments/{answer.id}")).text
    assert "has no copy" in page.text

    def pull(fingerprint):
        with moodle.tool.session.begin() as db:
            enclosure = Enclosure("https://lms.example/review", fingerprint)
            texts = {answer.person_id: answer.text}
            return answers.store(db, db.scalar(select(Question)), texts, enclosures={answer.person_id: enclosure})

    assert [pull("first"), pull("first"), pull(None)] == [0, 0, 0]
    assert teacher.get(f"attachments/{answer.id}").one("#in-lms")["href"] == "https://lms.example/review"
    assert pull("second") == 1


def test_a_typed_text_that_comes_back_has_its_grade_and_no_edit_is_too_small(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "x²\ny")
    teacher.grade({"x²\ny": "Correct"})
    moodle.answer(link, "x2y")
    assert work(moodle) == {"Student 1": ("x2y", None)}
    moodle.answer(link, "x²\ny")
    assert work(moodle) == {"Student 1": ("x²\ny", 2)}
