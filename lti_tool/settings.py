"""Every setting, read from `GROUPGRADE_*` environment variables."""

from hashlib import sha256
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

PREFIX = "GROUPGRADE_"
#: In bytes, on macOS. Linux allows four more.
LONGEST_SOCKET_PATH = 103


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=1, le=65535)
    #: The address at which browsers and the LMS reach the tool.
    base_url: str = Field(
        default_factory=lambda given: f"http://localhost:{given.get('port')}", pattern=r"^https?://[^/?#\s]+/?$"
    )
    #: Where to send someone who opens the tool's address without a launch.
    lms_url: str | None = None
    #: Holds the SQLite file, the secret and the private queue's socket.
    data_dir: Path = Path("~/.local/share/groupgrade")
    #: None means SQLite in `data_dir`.
    database_url: str | None = Field(default=None, pattern=r"^(postgres|sqlite)")
    #: None means a private server that `serve` starts.
    redis_url: str | None = None
    #: Encrypts keys and tokens in the database. None means one made in `data_dir` on first start.
    secret: str | None = Field(default=None, min_length=32)
    models_dir: Path = Path("~/.cache/groupgrade/models")
    #: Model outputs of `groupgrade grade`.
    cache_dir: Path = Path("~/.cache/groupgrade/outputs")
    web_processes: int = Field(default=2, ge=1)
    #: Model workers that `serve` starts. Unless this is 0, it also starts one for the LMS queue.
    workers: int = Field(default=1, ge=0)
    #: Cores that one model worker uses. None means all.
    model_threads: int | None = Field(default=None, ge=1)
    #: A fastText .bin file, or a folder of them, in place of the sentence encoder. Needs the extra `fasttext`.
    vectors: Path | None = None
    #: Where lemmas come from. "stanza" needs the extra of that name.
    tagger: Literal["simple", "stanza"] = "simple"
    #: Seconds for the whole of one call to an LMS.
    lms_timeout: float = Field(default=20, gt=0)
    #: Seconds of silence after which a task counts as lost and is queued again.
    task_lease: float = Field(default=30, gt=0)
    #: Requests that one person may make in a minute.
    requests_per_minute: int = Field(default=1200, ge=1)
    #: Days after a course was last used at which its students' data is erased. None keeps it.
    retention_days: int | None = Field(default=None, ge=1)
    #: The bearer token of `/metrics`. None turns that address off.
    metrics_token: str | None = Field(default=None, min_length=16)
    log_format: Literal["text", "json"] = "text"
    #: "info" adds a line per request and per job.
    log_level: Literal["info", "warning", "error"] = "warning"

    @field_validator("base_url")
    @classmethod
    def _without_slash(cls, url: str) -> str:
        return url.rstrip("/")

    @field_validator("data_dir", "models_dir", "cache_dir")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().absolute()

    @property
    def sqlite_file(self) -> Path:
        return self.data_dir / "groupgrade.db"

    @property
    def secret_file(self) -> Path:
        return self.data_dir / "secret"

    @property
    def store_url(self) -> str:
        return self.database_url or f"sqlite:///{self.sqlite_file}"

    @property
    def private_socket(self) -> Path:
        path = self.data_dir / "redis.sock"
        if len(bytes(path)) <= LONGEST_SOCKET_PATH:
            return path
        return Path(f"/tmp/groupgrade-{sha256(bytes(path)).hexdigest()[:16]}/redis.sock")

    @property
    def queue_url(self) -> str:
        return self.redis_url or f"unix://{quote(str(self.private_socket))}"

    @property
    def launch_url(self) -> str:
        return f"{self.base_url}/lti/launch"

    def environment(self) -> dict[str, str]:
        """The variables that give a child process these same settings. An empty one is an unset one."""
        return {PREFIX + name.upper(): "" if value is None else str(value) for name, value in self}
