import pytest
from click.testing import CliRunner

from lti_tool.cli import main


@pytest.fixture
def run(tmp_path):
    return lambda line, **env: CliRunner().invoke(main, [*line.split(), "--data-dir", str(tmp_path)], env=env)


def test_add_list_and_remove(run):
    assert "/lti/login" in run("platform add --issuer https://moodle.example/ --client-id a").output
    run("platform add --issuer https://moodle.example --client-id b --deployment-id 4")
    run("platform add --issuer https://moodle.example --client-id b --deployment-id 5")
    run("platform add --issuer https://canvas.instructure.com --client-id c --site https://canvas.example")
    assert run("platform remove 1").exit_code == 0
    assert [line.split("\t")[1:] for line in run("platform list").output.splitlines()] == [
        ["https://moodle.example", "b", "https://moodle.example", "5"],
        ["https://canvas.instructure.com", "c", "https://canvas.example", "any"],
    ]


@pytest.mark.parametrize(
    ("line", "env", "cause"),
    [
        ("platform add --issuer http://moodle.example --client-id a", {}, "not an https address"),
        ("platform add --issuer https://canvas.instructure.com --client-id a", {}, "as its site"),
        ("platform remove 9", {}, "no platform 9"),
        ("platform list", {"GROUPGRADE_BASE_URL": "tool.example"}, "GROUPGRADE_BASE_URL"),
        ("platform list", {"GROUPGRADE_SECRET": "another secret, thirty-two long!!"}, "another secret"),
        ("platform list", {"GROUPGRADE_DATABASE_URL": "mysql://db.example/x"}, "GROUPGRADE_DATABASE_URL"),
        ("demo", {}, "holds real data"),
    ],
)
def test_bad_input_names_its_cause(run, line, env, cause):
    run("platform list")
    result = run(line, **env)
    assert result.exit_code == 2
    assert cause in result.output


def test_an_invitation_is_a_fresh_link_each_time(run):
    links = {run("platform invite", GROUPGRADE_BASE_URL="https://tool.example").output for _ in range(2)}
    assert [link.startswith("https://tool.example/lti/register/") for link in links] == [True, True]


def test_a_secret_comes_from_standard_input_and_is_not_stored_as_it_is(run, tmp_path):
    def secret(options, text):
        return CliRunner().invoke(main, ["platform", "secret", "1", *options, "--data-dir", str(tmp_path)], input=text)

    run("platform add --issuer https://canvas.instructure.com --client-id c --site https://canvas.example")
    assert "needs --api-key-id" in secret([], "open-sesame\n").output
    assert "is empty" in secret(["--api-key-id", "7"], "\n").output
    assert secret(["--api-key-id", "7"], "open-sesame\n").exit_code == 0
    assert not any(b"open-sesame" in path.read_bytes() for path in tmp_path.glob("groupgrade.db*"))
