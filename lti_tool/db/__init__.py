"""The tables, a module to a subject, with their migrations and the plumbing that works alike on SQLite and PostgreSQL:
connecting (`database`), the order of locks (`locks`), following foreign keys (`graph`) and backups. What is done with
the rows lives in `grading`. Imports `messages`, and one migration imports `nlp`. Importing it registers every table.
"""

from importlib import import_module
from pkgutil import iter_modules

for _module in iter_modules(__path__):
    if _module.name != "migrations":
        import_module(f"{__name__}.{_module.name}")
