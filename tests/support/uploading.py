"""The upload page's two steps."""


def preview(world, teacher, *contents):
    url = teacher.post("upload", files=[("file", ("answers.csv", content)) for content in contents]).url
    world.work()
    return teacher.get(url)


def take(teacher, page, **changes):
    """Post the preview's form as it stands."""
    form = {
        "question": [(box.select_one("[selected]") or box.option)["value"] for box in page.all("[name=question]")],
        "prompt": [box.get_text() for box in page.all("[name=prompt]")],
        "points": [box["value"] for box in page.all("[name=points]")],
    }
    return teacher.post(page.url, **form | changes)
