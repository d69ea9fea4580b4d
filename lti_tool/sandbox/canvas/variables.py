"""What Canvas puts in place of a custom parameter's variable (lib/lti/variable_expander.rb)."""

from lti_tool.sandbox.classroom import Course, Link, Person


def of_person(course: Course, person: Person) -> dict[str, str]:
    return {
        "$Canvas.course.id": course.id,
        "$Canvas.course.sectionIds": str(person.group),
        "$Canvas.course.sectionRestricted": str(person.limited).lower(),
        "$Canvas.user.id": person.id,
        "$Context.id": course.id,
        "$Context.id.history": "",
    }


def of_link(link: Link, person: Person) -> dict[str, str]:
    variables = {"$ResourceLink.id": link.id, "$ResourceLink.title": link.title}
    if link.points is not None:
        variables |= {"$Canvas.assignment.id": link.id, "$Canvas.assignment.pointsPossible": f"{link.points:g}"}
    if link.placement == "assignment_view":
        variables["$Canvas.assignment.id"] = link.id.partition(":")[2]
    if link.due_at:
        variables["$Canvas.assignment.dueAt.iso8601"] = link.due_at.isoformat(timespec="seconds")
    # The assignment is launched with this student's own dates (`show` in app/controllers/assignments_controller.rb).
    if locks_at := link.extensions.get(person.id, link.locks_at):
        variables["$Canvas.assignment.lockAt.iso8601"] = locks_at.isoformat(timespec="seconds")
    return variables


def expanded(custom: dict[str, str], course: Course, person: Person) -> dict[str, str]:
    """Where there is no assignment. A variable without a value stays as its own name."""
    variables = of_person(course, person)
    return {name: variables.get(value, value) for name, value in custom.items()}
