"""Someone who uses the tool's pages over HTTP, as a browser without scripts would."""

from urllib.parse import urljoin

import jwt
import requests
from bs4 import BeautifulSoup

CONTENT_ITEMS = "https://purl.imsglobal.org/spec/lti-dl/claim/content_items"


class Page:
    def __init__(self, reply):
        self.reply, self.status, self.url = reply, reply.status_code, reply.url
        self.html = BeautifulSoup(reply.text, "html.parser")
        self.text = " ".join(self.html.get_text(" ").split())

    def one(self, selector):
        found = self.html.select_one(selector)
        assert found is not None, f"no {selector} in: {self.text}"
        return found

    def all(self, selector):
        return self.html.select(selector)

    @property
    def error(self):
        return self.one("#error").get_text().strip()


class Visitor:
    def __init__(self, home, token):
        self.home, self.token = home, token

    def get(self, path="", **params):
        return self._send("GET", path, params=params)

    def post(self, path, files=None, **form):
        return self._send("POST", path, data={"token": self.token} | form, files=files)

    def _send(self, method, path, **options):
        # Sent by name, because requests keeps no Secure cookie from plain HTTP.
        cookies = {"groupgrade": self.token}
        return Page(requests.request(method, urljoin(self.home, path), cookies=cookies, timeout=60, **options))

    def answer(self, *texts):
        fields = [box["name"] for box in self.get().all("textarea")]
        return self.post("answers", **dict(zip(fields, texts, strict=True)))

    def write_activity(self, questions, **changes):
        """`questions` holds (prompt, key, points) or, to keep an existing one, (prompt, key, points, id)."""
        prompts, keys, points, ids = zip(*((*question, "")[:4] for question in questions), strict=True)
        revision = self.get("edit").one("[name=revision]")["value"]
        form = {"title": "Quiz", "pipeline": "groups", "language": "en", "revision": revision}
        return self.post("edit", **form | changes, id=ids, prompt=prompts, key=keys, points=points)

    def add_activity(self, course, questions, **changes):
        reply = self.write_activity(questions, **{"column": "resize"} | changes).one("[name=JWT]")["value"]
        (item,) = jwt.decode(reply, options={"verify_signature": False})[CONTENT_ITEMS]
        column = item["lineItem"]
        return course.add_link(item["title"], item["custom"], column["scoreMaximum"], column["resourceId"])

    def question(self, number=1):
        """The address of a question's grading page."""
        return urljoin(self.home, self.get().all(".tabs a[href*='/questions/']")[number - 1]["href"])

    def add_mark(self, name, points, feedback="", question=1):
        return self.post(f"{self.question(question)}/marks", id="", name=name, points=points, feedback=feedback)

    def find(self, text, question=1):
        """The page that shows a wording, and that wording's row."""
        address = self.question(question)
        start = self.get(address, mode="groups")
        for link in start.all("#groups a"):
            page = self.get(link["href"])
            for row in page.all(".wording"):
                if row.select_one(".text").get_text() == text:
                    return page, row
        # A worker may have moved it into a group that was already passed.
        pulses = [page.one("#heading")["data-pulse"] for page in (start, self.get(address))]
        assert pulses[0] != pulses[1], f"no wording {text!r}"
        return self.find(text, question)

    def give(self, mark, page, row):
        """Press a mark's button with a row selected."""
        (button,) = [button for button in page.all("#marks [name=mark]") if button.strong.get_text() == mark]
        target = row.select_one("[name=target]")["value"]
        return self.post(page.one("#answers")["action"], target=target, mark=button["value"])

    def grade(self, marks, question=1):
        """Give each wording its mark, by name."""
        for text, mark in marks.items():
            assert self.give(mark, *self.find(text, question)).status == 200

    def release(self, **params):
        preview = self.get("release", **params)
        seal = preview.one("[name=seal]")
        return self.post(seal.find_parent("form")["action"], seal=seal["value"])

    def deliveries(self):
        """Each student's row, by name."""
        return {row.td.get_text(): row for row in self.get("deliveries").all("tbody tr")}

    def states(self):
        return {name: row.select_one(".chip")["class"][1] for name, row in self.deliveries().items()}

    def upload(self, text, filename="answers.csv"):
        return self.post("upload", files={"file": (filename, text)})
