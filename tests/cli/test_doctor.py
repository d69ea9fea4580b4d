from lti_tool.jobs.health import report_presence


def failures(result):
    return [line.removeprefix("FAIL  ") for line in result.stdout.splitlines() if line.startswith("FAIL")]


def test_doctor_passes_a_sound_installation_and_names_each_fault(moodle, command, tmp_path):
    moodle.allow_pulls()
    report_presence(moodle.tool, ["models", "lms"])
    sound = command("doctor", moodle)
    assert (sound.exit_code, failures(sound)) == (0, [])

    moodle.lms.fail("500", on="token")
    (tmp_path / "file").touch()
    broken = command(
        "doctor", moodle, redis_url=f"unix://{tmp_path}/none", models_dir=tmp_path / "file", base_url=moodle.server.url
    )
    assert broken.exit_code == 1
    assert failures(broken) == [
        "The queue answers",
        "Model and LMS workers are running",
        "The models load and run",
        f"This tool's public keys are at {moodle.server.url}/lti/jwks",
        "Platform 1: access token for grades and the roster",
    ]
    assert "GROUPGRADE_BASE_URL" in broken.stdout
