"""What a loaded application shows to the world: its tables, routes, tasks, commands and settings.

Each name is one that something outside holds. Names that only the code uses, such as a URL's variables or the class of
an admin, are left out, since a refactoring may change them.
"""

from __future__ import annotations

import re
import sys
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any, Iterable, Iterator, Tuple

Name = Tuple[str, str]
URL_VARIABLE = re.compile(r"(?<=<)(\w+:)?\w+(?=>)")


def read(made: list[Any], is_django: bool) -> dict[str, Any]:
    """`made` holds the application, among other things."""
    names: list[Name] = []
    readers = (("flask", "Flask", flask_names), ("fastapi", "FastAPI", fastapi_names))
    for library, application, reader in readers:
        names += [name for value in instances(made, library, application) for name in reader(value)]
    if is_django:
        names += django_names()
    names += [*celery_names(made), *sqlalchemy_names()]
    return {"names": names, "complaints": list(django_complaints()) if is_django else []}


def instances(values: Iterable[Any], library: str, name: str) -> list[Any]:
    """Goes by the type itself, since a proxy such as Flask's `request` raises when it is asked for its class."""
    wanted = getattr(sys.modules.get(library), name, ())
    return [value for value in values if issubclass(type(value), wanted)]


def without_variables(url: str) -> str:
    return URL_VARIABLE.sub(lambda variable: variable[1] or "", url)


def flask_names(application: Any) -> Iterator[Name]:
    for rule in application.url_map.iter_rules():
        yield "endpoint", rule.endpoint
        yield from (("route", f"{method} {without_variables(rule.rule)}") for method in rule.methods or ())
    yield from (("command", name) for name in application.cli.commands)
    yield from setting_names(key for key, value in application.config.items() if value is not None)


def setting_names(keys: Iterable[str]) -> Iterator[Name]:
    """The keys that Django or Flask defines, and those that a library of their first word spells."""
    own = {*dir(sys.modules.get("django.conf.global_settings"))}
    own.update(getattr(getattr(sys.modules.get("flask"), "Flask", None), "default_config", ()))
    for key in keys:
        word = key.lower().partition("_")[0]
        if key in own or re.search(rf"\b{re.escape(key)}\b", library_text(word)):
            yield "setting", key


@lru_cache(maxsize=None)
def library_text(word: str) -> str:
    """The source of the loaded modules whose package has `word` in its name, as `flask_sqlalchemy` has `sqlalchemy`."""
    named = (module for name, module in list(sys.modules.items()) if word in name.partition(".")[0].split("_"))
    files = (Path(getattr(module, "__file__", None) or "") for module in named)
    installed = (file for file in files if file.suffix == ".py" and "site-packages" in file.parts)
    return "\n".join(file.read_text("utf-8", "replace") for file in installed)


def fastapi_names(application: Any) -> Iterator[Name]:
    document = application.openapi()
    schemas = document.get("components", {}).get("schemas", {})

    def keys(schema: Any, seen: tuple[str, ...] = ()) -> Iterator[str]:
        """The paths of the keys in a schema, whatever its parts are called."""
        if isinstance(schema, list):
            yield from (key for part in schema for key in keys(part, seen))
        elif isinstance(schema, dict):
            part = str(schema.get("$ref", "")).rpartition("/")[2]
            if part and part not in seen and len(seen) < 4:
                yield from keys(schemas.get(part), (*seen, part))
            for name, value in schema.get("properties", {}).items():
                yield from (name, *(f"{name}.{key}" for key in keys(value, seen)))
            yield from keys([value for name, value in schema.items() if name != "properties"], seen)

    for url, operations in document.get("paths", {}).items():
        for method, operation in operations.items():
            route = f"{method.upper()} {url}"
            yield from (("route", route), ("operation", operation.get("operationId", route)))
            yield from (("request parameter", f"{it['name']} of {route}") for it in operation.get("parameters", ()))
            yield from (("key", f"{key} in the request of {route}") for key in keys(operation.get("requestBody")))
            yield from (("key", f"{key} in the reply of {route}") for key in keys(operation.get("responses")))


def celery_names(made: list[Any]) -> Iterator[Name]:
    if "celery" in sys.modules:
        for application in instances(made, "celery", "Celery") or [import_module("celery").current_app]:
            application.loader.import_default_modules()
            yield from (("task name", name) for name in application.tasks)


def sqlalchemy_names() -> Iterator[Name]:
    registries = getattr(sys.modules.get("sqlalchemy.orm.mapper"), "_mapper_registries", ())
    for registry in list(registries):
        # This is where a relationship whose string names nothing fails.
        registry.configure()
        for table in registry.metadata.tables.values():
            yield from (("column", f"{table.name}.{column.name}") for column in table.columns)


def django_names() -> Iterator[Name]:
    for model in import_module("django.apps").apps.get_models():
        options = model._meta
        yield from (("column", f"{options.db_table}.{field.column}") for field in options.local_concrete_fields)
        yield from (("table", field.m2m_db_table()) for field in options.local_many_to_many)
        yield "app label", options.app_label
    settings = import_module("django.conf").settings
    yield from setting_names(key for key in dir(settings) if key.isupper() and settings.is_overridden(key))
    if getattr(settings, "ROOT_URLCONF", None):
        yield from (("route", url) for url in django_urls(import_module("django.urls").get_resolver(), ""))
    yield from (("command", name) for name in import_module("django.core.management").get_commands())
    for site in list(getattr(sys.modules.get("django.contrib.admin.sites"), "all_sites", ())):
        yield from (("admin of the table", model._meta.db_table) for model in site._registry)
    yield from signal_names()


def django_urls(resolver: Any, prefix: str) -> Iterator[str]:
    for entry in resolver.url_patterns:
        url = prefix + without_variables(str(entry.pattern))
        # The admin's pages are named after the models, and only its own links lead there.
        if hasattr(entry, "url_patterns") and entry.app_name != "admin":
            yield from django_urls(entry, url)
        else:
            yield url


def signal_names() -> Iterator[Name]:
    """Receivers have no names outside the code, so they are counted."""
    for name, signal in vars(import_module("django.db.models.signals")).items():
        receivers = getattr(signal, "receivers", ())
        yield from (("receiver", f"{number + 1} of {name}") for number in range(len(receivers)))


def django_complaints() -> Iterator[str]:
    for message in import_module("django.core.checks").run_checks():
        if message.is_serious():
            yield f"manage.py check: {message.msg} ({message.id})"
    migrations = import_module("regraft_migrations")
    for app, operation in migrations.pending(migrations.history().project_state()):
        yield f"makemigrations --check: {app} lacks a migration: {operation.describe()}"
