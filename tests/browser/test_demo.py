import pytest
from playwright.sync_api import expect

from tests.support.chromium import snap
from tests.support.desk import read_the_groups
from tests.support.process import Running

pytestmark = pytest.mark.browser


def test_the_demo_opens_on_an_exam_and_keeps_its_grades(tmp_path, tabs):
    page = tabs.new_page()
    tool = page.frame_locator("#tool")

    def open_the_short_answers(demo):
        page.goto(demo.url)
        assert page.url.rstrip("/") in demo.log
        expect(page.get_by_text("Statistica di base")).to_be_visible()
        page.goto(f"{page.url}courses/en?as=teacher")
        page.locator("a[href*='/links/']").first.click()
        expect(tool.get_by_text("Ten years ago an antibiotic")).to_be_visible()
        tool.get_by_role("link", name="Grade question 2").click()
        read_the_groups(tool)
        # The first groups are provisional, and better ones would replace them under the mark.
        expect(tool.get_by_text("Reading the answers…")).to_be_hidden(timeout=180_000)
        read_the_groups(tool)
        expect(tool.locator("#open-c3")).to_be_visible()

    with Running("demo", tmp_path / "demo") as demo:
        open_the_short_answers(demo)
        expect(tool.get_by_text("0 of 80 graded")).to_be_visible()
        size = tool.locator(".cluster .count").inner_text()
        tool.locator("[name=mark]").first.click()
        expect(tool.get_by_text(f"{size} of 80 graded")).to_be_visible()
        snap(page, "demo")

    with Running("demo", tmp_path / "demo") as demo:
        open_the_short_answers(demo)
        expect(tool.get_by_text(f"{size} of 80 graded")).to_be_visible()
