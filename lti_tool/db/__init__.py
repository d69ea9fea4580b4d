"""Tables and migrations. Importing the package registers every table."""

from importlib import import_module
from pkgutil import iter_modules

for _module in iter_modules(__path__):
    if _module.name != "migrations":
        import_module(f"{__name__}.{_module.name}")
