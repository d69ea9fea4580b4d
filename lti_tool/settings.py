"""Every setting, read from `GROUPGRADE_*` environment variables."""

from pathlib import Path

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

PREFIX = "GROUPGRADE_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    #: The address at which browsers and the LMS reach the tool.
    base_url: str = Field("http://localhost:8000", pattern=r"^https?://[^/?#\s]+/?$")
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=1, le=65535)
    #: Holds the SQLite file, the secret and the private queue's socket.
    data_dir: Path = Path("~/.local/share/groupgrade")
    #: None means SQLite in `data_dir`.
    database_url: str | None = None
    #: None means a private server that `serve` starts.
    redis_url: str | None = None
    #: Encrypts keys and tokens in the database. None means one made in `data_dir` on first start.
    secret: str | None = Field(None, min_length=32)
    models_dir: Path = Path("~/.cache/groupgrade/models")
    #: Model outputs of `groupgrade grade`.
    cache_dir: Path = Path("~/.cache/groupgrade/outputs")
    web_processes: int = Field(2, ge=1)
    #: Model workers that `serve` starts. One more worker always serves the LMS queue.
    workers: int = Field(1, ge=0)
    #: Seconds to wait for an LMS to answer.
    lms_timeout: float = Field(20, gt=0)
    #: Seconds of silence after which a task counts as lost and is queued again.
    task_lease: float = Field(30, gt=0)

    @field_validator("base_url")
    @classmethod
    def _without_slash(cls, url: str) -> str:
        return url.rstrip("/")

    @field_validator("data_dir", "models_dir", "cache_dir")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().absolute()

    def environment(self) -> dict[str, str]:
        """The variables that give a child process these same settings."""
        return {PREFIX + name.upper(): str(value) for name, value in self if value is not None}
