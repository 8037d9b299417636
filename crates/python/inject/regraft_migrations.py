"""Has Django write the migrations for models and fields that were renamed or deleted.

The autodetector only guesses at a rename, and takes one that it misses for a removal, which loses the rows. So each
rename is stated first, and the autodetector then finds what else it takes: options, indexes and constraints. What it
finds that has nothing to do with the change was pending before, and is left to the user.
"""

from __future__ import annotations

import itertools
import os
import re
from typing import Any, Dict, Iterator

from django.apps import apps
from django.db import migrations
from django.db.migrations.autodetector import MigrationAutodetector
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.questioner import MigrationQuestioner
from django.db.migrations.state import ProjectState
from django.db.migrations.writer import MigrationWriter, OperationWriter

Request = Dict[str, Any]
REMOVALS = (migrations.RemoveIndex, migrations.RemoveConstraint)


def history() -> Any:
    """The migrations on disk. With no connection, the loader asks no database which have run."""
    return MigrationLoader(None, ignore_no_migrations=True)


def pending(state: Any) -> Iterator[tuple[str, Any]]:
    """The operations that lead from `state` to the models as they are, each with its app."""
    detector = MigrationAutodetector(state, ProjectState.from_apps(apps), MigrationQuestioner())
    for app, found in detector.changes(graph=history().graph).items():
        yield from ((app, operation) for migration in found for operation in migration.operations)


def renames(request: Request, state: Any) -> Iterator[Any]:
    """The name is pinned first, so that the rename itself leaves the column or the table alone."""
    model, field, to, kept = request["model"].lower(), request["field"], request["to"], request["kept"]
    known = state.models.get((request["app"], model))
    if to is None or known is None or field and field not in known.fields:
        return
    if field:
        if kept:
            _, _, arguments, keywords = known.fields[field].deconstruct()
            keywords["db_table" if known.fields[field].many_to_many else "db_column"] = kept
            if final := current_field(request["app"], model, to):
                keywords.update({"verbose_name": final._verbose_name} if final._verbose_name else {})
            yield migrations.AlterField(model, field, type(known.fields[field])(*arguments, **keywords))
        yield migrations.RenameField(model, field, to)
        return
    yield from [migrations.AlterModelTable(model, kept)] if kept else []
    yield migrations.RenameModel(request["model"], to)
    if apps.is_installed("django.contrib.auth"):
        yield migrations.RunSQL(*(permission_updates(request["app"], *names) for names in ((model, to), (to, model))))


def current_field(app: str, model: str, name: str) -> Any:
    found = apps.all_models[app].get(model)
    return next((field for field in found._meta.get_fields() if field.name == name), None) if found else None


def permission_updates(app: str, old: str, new: str) -> list[str]:
    """Django renames a model's content type, but would make new permissions that no user or group has."""
    old, new = old.lower(), new.lower()
    types = f"SELECT id FROM django_content_type WHERE app_label = '{app}' AND model IN ('{old}', '{new}')"
    return [
        f"UPDATE auth_permission SET codename = '{action}_{new}'"
        f" WHERE codename = '{action}_{old}' AND content_type_id IN ({types})"
        for action in ("add", "change", "delete", "view")
    ]


def consequences(requests: list[Request], state: Any) -> list[tuple[str, Any]]:
    """What the autodetector finds that names one of the changed models or fields."""
    words = {(request["to"] or request["field"] or request["model"]).lower() for request in requests}
    fields = {request["to"] for request in requests if request["field"] and request["to"]}
    deletes = any(request["to"] is None for request in requests)

    def is_caused(operation: Any) -> bool:
        if isinstance(operation, migrations.AlterField) and operation.name not in fields:
            # Such a change names its model too, and may have been pending, as one of a primary key's type often is.
            return bool(set(getattr(operation.field, "to_fields", ())) & fields)
        text = OperationWriter(operation).serialize()[0].lower()
        loses_rows = isinstance(operation, (migrations.RemoveField, migrations.DeleteModel))
        adds = isinstance(operation, (migrations.AddField, migrations.CreateModel))
        is_named = any(re.search(rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])", text) for word in words)
        return is_named and not adds and (deletes or not loses_rows)

    found = list(pending(state))
    models = {(app, getattr(it, "model_name", "")) for app, it in found if is_caused(it)}
    return [
        (app, it) for app, it in found if is_caused(it) or isinstance(it, REMOVALS) and (app, it.model_name) in models
    ]


def write(requests: list[Request], root: str) -> list[tuple[str, str]]:
    """The path from `root` and the text of each new migration."""
    loader = history()
    state, steps = loader.project_state(), []
    for request in requests:
        for operation in list(renames(request, state)):
            operation.state_forwards(request["app"], state)
            steps.append((request["app"], operation))
    rest = consequences(requests, state)
    # An index that names the old field must go while the field is still there.
    removals = [(app, as_before(app, it, requests)) for app, it in rest if isinstance(it, REMOVALS)]
    steps = removals + steps
    steps += [it for it in rest if not isinstance(it[1], REMOVALS)]

    files: list[tuple[str, str]] = []
    leaves = dict(loader.graph.leaf_nodes())
    earlier: list[tuple[str, str]] = []
    for app, group in itertools.groupby(steps, key=lambda step: step[0]):
        migration = migrations.Migration("", app)
        migration.operations = [operation for _, operation in group]
        number = (MigrationAutodetector.parse_number(leaves[app]) or 0) + 1
        migration.name = f"{number:04}_{name_of(migration.operations)}"
        migration.dependencies = sorted({*earlier, *((it, leaves[it]) for it in forerunners(loader, migration))})
        leaves[app], earlier = migration.name, [(app, migration.name)]
        writer = MigrationWriter(migration, include_header=False)
        path = os.path.relpath(os.path.realpath(writer.path), os.path.realpath(root))
        # An installed library's models may have pending changes that name the same word.
        if not path.startswith("..") and "-packages" not in path:
            files.append((path.replace(os.sep, "/"), writer.as_string()))
    return files


def as_before(app: str, removal: Any, requests: list[Request]) -> Any:
    """The same removal of an index or a constraint, from its model under the name that this had at first."""
    model = removal.model_name
    for request in reversed(requests):
        if request["app"] == app and not request["field"] and (request["to"] or "").lower() == model:
            model = request["model"].lower()
    return type(removal)(model, removal.name)


def name_of(operations: list[Any]) -> str:
    renaming = [it for it in operations if isinstance(it, (migrations.RenameField, migrations.RenameModel))]
    return str((renaming or operations)[-1].migration_name_fragment or "refactor")


def forerunners(loader: Any, migration: Any) -> set[str]:
    """The apps whose migrations must have run: its own, and for a model's rename all that may know the old name."""
    found = {migration.app_label}
    if any(isinstance(it, migrations.RenameModel) for it in migration.operations):
        roots = loader.graph.root_nodes(migration.app_label)
        found |= {app for root in roots for app, _ in loader.graph.backwards_plan(root)}
    if any(isinstance(it, migrations.RunSQL) for it in migration.operations):
        found |= {"auth", "contenttypes"}
    return found
