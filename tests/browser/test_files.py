import os
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.files.samples import MOODLE, rows_of
from tests.support.chromium import chromium, snap
from tests.support.desk import Desk
from tests.support.uploading import preview, table, upload, work

pytestmark = pytest.mark.browser


def test_from_a_worksheet_to_a_worksheet_in_a_frame_without_cookies(make_campus, tmp_path):
    campus = make_campus()
    link, teacher = campus.activity()
    archive = shutil.copy(MOODLE / "assign-all-submissions-plain-en.zip", tmp_path)
    worksheet = shutil.copy(MOODLE / "assign-worksheet-plain-en.csv", tmp_path)
    downloaded = datetime.now(UTC) - timedelta(days=2)
    os.utime(worksheet, (downloaded.timestamp(),) * 2)
    with chromium(tmp_path, {"profile": {"cookie_controls_mode": 0}}) as context:
        page = context.new_page()
        page.goto(f"{campus.server.url}/courses/{campus.course.id}/links/{link.id}?as=t1")
        tool = page.frame_locator("#tool")
        expect(tool.get_by_role("link", name="Upload answers")).to_be_visible()
        context.clear_cookies()
        tool.get_by_role("link", name="Upload answers").click()
        tool.get_by_label("A report from the LMS").set_input_files(archive)
        tool.get_by_label("also its grading worksheet").set_input_files(worksheet)
        snap(page, "upload")
        tool.get_by_role("button", name="Preview").click()

        expect(tool.get_by_text("6 students matched")).to_be_visible()
        expect(tool.get_by_label("Points")).to_be_hidden()
        tool.get_by_label("These answers belong to").select_option("new")
        expect(tool.get_by_label("Points")).to_have_value("10")
        tool.locator("textarea").fill("What does p < 0.05 mean?")
        snap(page, "upload-preview")
        tool.get_by_role("button", name="Take these answers").click()
        expect(tool.locator("[data-busy], #preview")).to_have_count(0)
        expect(tool.locator("#graded")).to_be_visible()
        teacher.grade({"显著 p<0.05 and n>30": "Correct"}, question=2)

        tool.locator("body").evaluate("() => { location.href = '../export' }")
        with page.expect_download() as download:
            tool.get_by_role("button", name="Download the worksheet").click()
        snap(page, "exports")
        ((participant, grade, seen),) = rows_of(download.value.path().read_bytes())[1:]
        assert (participant, grade) == ("Participant 4", "10.00")
        # So Moodle keeps a grade that a colleague gave in those two days.
        assert abs(datetime.fromisoformat(seen) - downloaded) < timedelta(hours=1)


def test_a_second_file_a_removal_and_its_undoing_by_keyboard_in_a_small_frame(moodle, tmp_path):
    link, teacher = moodle.activity()
    upload(moodle, teacher, table("s1,Canberra,1,", "s2,Sydney,0,", "s3,Perth,0,", "s4,Hobart,1,"))
    corrected = table("s1,Canberra,0.5,ACT", "s2,Darwin,,", "s5,Perth,,", "s4,Hobart,1,", "s6,[img: map.png],,")
    second = preview(moodle, teacher, corrected)
    with chromium(tmp_path / "profile") as context:
        desk = Desk(context, moodle, link)

        def go(selector, name):
            desk.reach(selector)
            with desk.frame.expect_navigation():
                desk.page.keyboard.press("Enter")
            desk.look(name)

        desk.frame.goto(desk.frame.url.split("questions/")[0] + second.url.removeprefix(teacher.home))
        expect(desk(".count-removed")).to_contain_text("Student 3")
        desk("[name=question]").select_option("new")
        expect(desk(".plan")).to_be_hidden()
        desk("[name=question]").select_option("1")
        desk.reach("main button.primary")
        desk.look("upload-second")
        go("main button.primary", "upload-taken")
        moodle.work()
        desk.frame.goto(desk.frame.url.split("questions/")[0] + "upload")
        go("#history a[href*='/answers/']", "upload-answers")
        desk.reach("[name=person]")
        desk.page.keyboard.press("Space")
        go("#uploaded button", "upload-remove")
        go("main button.primary", "upload-history")
        assert "Student 1" not in work(moodle)
        go("#history .undo", "upload-undo")
        go("main button.primary", "upload-undone")
        assert work(moodle)["Student 1"] == ("Canberra", 1)

        rubric = '"Names Canberra [2]\nNames Sydney [-1]"'
        ticked = table(f"s1,Canberra,{rubric},yn", "s2,Darwin,,n?", header="student,answer,rubric,ticks")
        desk.frame.goto(preview(moodle, teacher, ticked).url.replace(teacher.home, desk.frame.url.split("upload")[0]))
        expect(desk(".edit-rubric li")).to_have_count(2)
        desk.reach("main button.primary")
        desk.look("upload-rubric")
