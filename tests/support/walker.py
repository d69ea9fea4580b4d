"""A teacher who does only what the grading page suggests, by keyboard, and knows each answer's true ticks."""

from collections import Counter

_SCREEN = """() => {
  const quote = document.querySelector("#asked blockquote")?.cloneNode(true);
  const hidden = document.querySelector("#asked[data-whole]") ? "" : ", .context";
  const text = (dropped) => {
    const copy = quote.cloneNode(true);
    for (const part of copy.querySelectorAll(dropped)) part.remove();
    return copy.textContent;
  };
  return {
    view: document.getElementById("board").className,
    leads_on: Boolean(document.getElementById("lead")),
    done: Boolean(document.querySelector("#following[data-leave]")),
    accepts: Boolean(document.getElementById("accept")),
    home: document.activeElement.matches("button, a") ? document.activeElement.id : null,
    text: quote && text(".tag, .cut"),
    shown: quote && text(".tag, .cut" + hidden),
    sought: document.getElementById("sought")?.textContent,
    ticked: [...document.querySelectorAll("#lines [type=checkbox]")].map((box) => box.checked),
  };
}"""


def plain(text):
    return " ".join(text.split())


class Walker:
    def __init__(self, page, frame, statements, ticks, on_screen=lambda name: None):
        self.page = page
        self.frame = frame
        self.statements = statements
        self.ticks = {plain(text): letters for text, letters in ticks.items()} | {"(blank)": "n" * len(statements)}
        self.on_screen = on_screen
        self.keys = 0
        self.words = 0
        #: The words around passages that did not show the item, which a wary teacher would open.
        self.words_around_a_no = 0
        self.screens = Counter()
        #: Each text and item number that she has judged.
        self.judged = set()

    def walk(self):
        while not (screen := self.screen())["done"]:
            self.screens[screen["view"]] += 1
            self.on_screen(f"{screen['view']}-{self.screens[screen['view']]}")
            if screen["view"] == "sheet":
                self.fill_in(screen)
            elif screen["view"] in ("doubt", "sample"):
                self.settle(screen)
            elif screen["accepts"]:
                self.press("a")
            else:
                assert screen["home"] or screen["leads_on"], f"the page suggests nothing: {screen}"
                self.press("Enter" if screen["home"] else "s")
        return self

    def screen(self):
        self.frame.locator("main:not([aria-busy]) #board:not(.pause), #following[data-leave]").first.wait_for()
        self.frame.locator("main:not([aria-busy])").wait_for()
        assert self.frame.locator("#error p, #clash form, #held:visible").all_inner_texts() == []
        return self.frame.evaluate(_SCREEN)

    def fill_in(self, screen):
        text = plain(screen["text"])
        self.words += len(screen["shown"].split())
        for number, (is_ticked, letter) in enumerate(zip(screen["ticked"], self.ticks[text], strict=True)):
            self.judged.add((text, number))
            if is_ticked != (letter == "y"):
                self.press(str(number + 1))
        # In a low frame the first press only shows the last lines.
        sheet = self.frame.query_selector("#board")
        while sheet.evaluate("board => board.isConnected && !document.querySelector('main[aria-busy]')"):
            self.press("Enter")

    def settle(self, screen):
        text = plain(screen["text"])
        number = self.statements.index(screen["sought"])
        has_it = self.ticks[text][number] == "y"
        self.judged.add((text, number))
        self.words += len(screen["shown"].split())
        if not has_it:
            self.words_around_a_no += len(text.split()) - len(screen["shown"].split())
        self.press("1" if has_it else "0")

    def press(self, key):
        self.keys += 1
        self.page.keyboard.press(key)
