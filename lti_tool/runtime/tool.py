"""The collaborators that one process shares: settings, database, queue, secret and LMS connections."""

from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry
from sqlalchemy.orm import sessionmaker

from lti_tool.db.database import connect
from lti_tool.db.platforms import Platform
from lti_tool.lms.connection import Connection
from lti_tool.lms.registration import Registration, SigningKey
from lti_tool.runtime import signing_keys
from lti_tool.runtime.registrations import registration_of
from lti_tool.runtime.vault import Vault, secret_of
from lti_tool.runtime.write_probe import Storage
from lti_tool.settings import Settings


class Tool:
    def __init__(self, settings: Settings) -> None:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings = settings
        self.database = connect(settings.store_url)
        self.session = sessionmaker(self.database, expire_on_commit=False)
        self.vault = Vault(secret_of(settings))
        # No page waits for a Redis that is down: the work is in the database, and is queued later.
        self.redis = Redis.from_url(
            settings.queue_url, socket_timeout=2, socket_connect_timeout=1, retry=Retry(NoBackoff(), 1)
        )
        self.storage = Storage(self.database, self.redis)
        self._connections: dict[Registration, Connection] = {}

    def prepare(self) -> None:
        """Migrate the database, make a signing key if there is none, and check that the secret opens it."""
        from lti_tool.db.migrations import upgrade  # Alembic is slow to import, and only start-up needs it.

        upgrade(self.database)
        self.signing_key()

    def signing_key(self) -> SigningKey:
        with self.session() as db:
            return signing_keys.signing_key(db, self.vault)

    def connection(self, platform: Platform) -> Connection:
        registration = registration_of(platform)
        if registration not in self._connections:
            fresh = Connection(registration, self.signing_key, self.settings.lms_timeout)
            # Threads that get here together must end up with the same one.
            self._connections.setdefault(registration, fresh)
        return self._connections[registration]
