"""gunicorn's configuration, as `groupgrade serve` runs it."""

from lti_tool.logs import log_config
from lti_tool.settings import Settings

_settings = Settings()

wsgi_app = "lti_tool.web.app:create_app()"
preload_app = True
workers = _settings.web_processes
threads = 8
graceful_timeout = 4
# Longer than a proxy keeps an idle connection, so that a request never meets one that is being closed.
keepalive = 150
control_socket_disable = True
loglevel = "warning"
logconfig_dict = log_config(_settings)
