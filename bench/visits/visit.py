"""Fills an application's database, or prints what the application shows with it: `visit.py NAME fill|show DATABASE`.

It runs in the application's own environment. Filling uses the published code. Showing goes only through requests, SQL
and the names of tasks, as a client, another program or a queue would.
"""

import logging
import os
import re
import sqlite3
import sys
from importlib import import_module
from typing import Any

NAME, STEP, DATABASE = sys.argv[1:]
# What differs from one run to the next: tokens, times and generated ids.
VARYING = re.compile(
    r"\b[A-Za-z0-9]{64}\b|[0-9a-f]{8}-[0-9a-f-]{27}|\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\d+(:\d\d)? [ap]\.m\."
)


def show(request: str, reply: Any) -> None:
    body = reply.text if reply.status_code < 404 else ""
    print(request, reply.status_code, reply.headers.get("Location", ""), VARYING.sub("*", body))


def show_columns(*patterns: str) -> None:
    """Those of a table that links two models are Django's own, and a migration renames them."""
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE '%assigned_to' AND name GLOB ?"
    with sqlite3.connect(DATABASE) as database:
        for (table,) in sorted(row for pattern in patterns for row in database.execute(tables, [pattern])):
            columns = sorted(row[1] for row in database.execute(f"PRAGMA table_info('{table}')"))
            print(table, columns, *database.execute(f"SELECT count(*) FROM '{table}'"))


def django_client(settings_module: str) -> Any:
    """A client that is logged in and its user, with the database migrated."""
    os.environ["DJANGO_SETTINGS_MODULE"] = settings_module
    settings = import_module("django.conf").settings
    settings.DATABASES["default"]["NAME"], settings.DEBUG = DATABASE, False
    import_module("django").setup()
    command = import_module("django.core.management").call_command
    command("migrate", verbosity=0)
    for app in {"todo": ["todo"], "snippets": ["articles", "people", "snippets", "todo"]}[NAME]:
        pending = import_module("io").StringIO()
        command("makemigrations", app, dry_run=True, interactive=False, stdout=pending)
        print(app, "pending operations:", len(re.findall(r"^    [-+~] ", pending.getvalue(), re.MULTILINE)))
    users = import_module("django.contrib.auth").get_user_model().objects
    user, _ = users.get_or_create(username="visitor", email="v@example.invalid", is_superuser=True, is_staff=True)
    client = import_module("django.test").Client(raise_request_exception=False)
    client.force_login(user)
    return client, user


def todo() -> None:
    client, user = django_client("todo_site.settings")
    if STEP == "fill":
        models, group = import_module("todo.models"), user.groups.create(name="Office")
        chores = models.TaskList.objects.create(name="Chores", slug="chores", group=group)
        for title, done in ("Sweep", False), ("Mop", True), ("Dust", False):
            fields = {"note": "well", "priority": len(title), "due_date": "2020-01-02", "created_by": user}
            task = models.Task.objects.create(title=title, task_list=chores, completed=done, **fields)
            task.assigned_to.add(user)
            models.Comment.objects.create(task=task, author=user, body="soon")
        models.Attachment.objects.create(task=task, added_by=user, file="tasks/plan.pdf")
        return
    new = {"title": "<b>Wash</b>", "note": "n", "priority": 1, "task_list": 1, "assigned_to": 1, "add_edit_task": "y"}
    for url, sent in [
        ("1/chores/", new),
        ("task/1/", new | {"title": "Swept", "due_date": "2021-03-04"}),
        ("task/1/", {"add_comment": "y", "comment-body": "done"}),
        ("add_list/", {"name": "Garden", "group": 1}),
        ("ticket/add/", {"title": "Leak", "note": "drips", "priority": 2}),
        ("reorder_tasks/", {"tasktable[]": ["", 3, 1]}),
        ("toggle_done/2/", {}),
        ("delete/4/", {}),
    ]:
        show(url, client.post(f"/{url}", sent))
    pages = "/ /mine/ /1/chores/ /1/chores/completed/ /1/chores/delete/ /task/1/ /task/3/ /add_list/ /ticket/add/"
    for url in [*pages.split(), "/search/?q=w&inc_complete=1", "/import_csv/"]:
        show(url, client.get(url))
    for url in sorted(set(re.findall(r'href="(/admin/todo/\w+/)"', client.get("/admin/").text))):
        print([client.get(url + page).status_code for page in ("?q=w", "1/change/")])
    print(*[(mail.subject, mail.to, mail.body) for mail in getattr(import_module("django.core.mail"), "outbox", [])])
    show_columns("todo_*")


def make(model: str, **fields: object) -> Any:
    return import_module("django.apps").apps.get_model(model).objects.create(**fields)


def snippets() -> None:
    client, user = django_client("testproj.settings.local")
    if STEP == "fill":
        group = make("articles.ArticleGroup", title="News", slug="news")
        make("articles.Article", title="T", body="B", slug="first-one", author=user, group=group, original_group=group)
        make("snippets.SnippetViewer", snippet=make("snippets.Snippet", owner=user, code="1", title="S"), viewer=user)
        make("people.Person", identity=make("people.Identity", first_name="Al", last_name="Bo"))
        another = make("todo.TodoAnother", title="b", todo=make("todo.Todo", title="a"))
        make("todo.TodoYetAnother", title="c", todo=another)
        make("todo.TodoTree", title="leaf", parent=make("todo.TodoTree", title="root"))
        make("todo.Pack")
        return
    for method, url, sent in [
        ("post", "/people/", {"identity": {"first_name": "Cy", "last_name": "Di"}}),
        ("patch", "/people/1/identity", {"last_name": "Ed"}),
        ("patch", "/articles/first-one/", {"body": "C", "article_type": 2}),
        ("patch", "/snippets/1/", {"title": "U", "code": "2", "linenos": True}),
        ("post", "/todo/recursive/", {"title": "twig", "parent_id": 1}),
    ]:
        show(url, getattr(client, method)(url, sent, content_type="application/json"))
    lists = "articles/ articles/first-one/ articles/?title=T&ordering=date_created articles/today/"
    lists += " snippets/ snippets/views/1/"
    lists += " users/ people/1 todo/ todo/1/ todo/1/yetanothers/1/ todo/tree/1/ todo/yetanother/1/ todo/harvest/1/"
    for url in [*lists.split(), "todo/another/1/", "todo/recursive/2/"]:
        show(url, client.get(f"/{url}"))
    print(sorted(re.sub(r"\{\w+\}", "*", url) for url in client.get("/swagger.json").json()["paths"]))
    show_columns("articles_*", "people_*", "snippets_*", "todo_*")


def flaskr() -> None:
    os.environ["DATABASE_URL"] = f"sqlite:///{DATABASE}"
    application = import_module("flaskr").create_app()
    client, login = application.test_client(), {"username": "al", "password": "pw"}
    if STEP == "fill":
        with application.app_context():
            application.test_cli_runner().invoke(args=["init-db"])
        for url, sent in ("/auth/register", login), ("/auth/login", login), ("/create", {"title": "T", "body": "B"}):
            client.post(url, data=sent)
        return
    show("/create", client.get("/create"))
    for url, sent in [
        ("/auth/register", login),
        ("/auth/register", {"username": "bo", "password": "x"}),
        ("/auth/login", login | {"password": "wrong"}),
        ("/auth/login", login),
        ("/create", {"title": "U", "body": "C"}),
        ("/create", {"title": "V", "body": "D"}),
        ("/2/update", {"title": "W", "body": "E"}),
        ("/3/delete", {}),
    ]:
        show(url, client.post(url, data=sent))
    for url in "/1/update", "/2/update", "/9/update", "/create", "/auth/logout", "/auth/login":
        show(url, client.get(url))
    print(sorted(VARYING.sub("*", client.get("/").text).splitlines()), sorted(application.cli.commands))
    show_columns("*")


def heroes() -> None:
    connect = sqlite3.connect
    vars(sqlite3.dbapi2)["connect"] = lambda _, **options: connect(DATABASE, **options)
    with import_module("fastapi.testclient").TestClient(import_module("main").app) as client:
        team, hero = {"name": "Z", "headquarters": "Ely"}, {"name": "Al", "secret_name": "A", "age": 3, "team_id": 1}
        show("team", client.post("/teams/", json=team))
        show("hero", client.post("/heroes/", json=hero))
        if STEP == "fill":
            return
        for kind, change in ("heroes", {"age": 4, "secret_name": "B"}), ("teams", {"headquarters": "Rye"}):
            show(kind, client.patch(f"/{kind}/1", json=change))
            for url in "", "?offset=1", "?limit=1", "?limit=500", "1", "9":
                show(url, client.get(f"/{kind}/{url}"))
            show(kind, client.delete(f"/{kind}/2"))
        routes = [
            (url, *pair) for url, it in client.get("/openapi.json").json()["paths"].items() for pair in it.items()
        ]
        print(sorted((url, method, operation["operationId"]) for url, method, operation in routes))
    show_columns("*")


def tasks() -> None:
    open(DATABASE, "a").close()
    options = {"broker_url": "memory://", "result_backend": "cache+memory://", "task_always_eager": "true"}
    os.environ.update({f"FLASK_CELERY__{name}": value for name, value in options.items()})
    os.environ["FLASK_CELERY__task_store_eager_result"] = "true"
    vars(import_module("time"))["sleep"] = lambda seconds: None
    application = import_module("task_app").create_app()
    client, worker = application.test_client(), import_module("celery").current_app
    show("/", client.get("/"))
    for url, sent in ("add", {"a": 1, "b": 2}), ("block", {}), ("process", {"total": 2}):
        show(url, client.get("/tasks/result/" + client.post(f"/tasks/{url}", data=sent).json["result_id"]))
    # The messages that the published code queues.
    for name, arguments, keywords in ("add", [1, 2], {}), ("block", [], {}), ("process", [], {"total": 1}):
        print(worker.tasks[f"task_app.tasks.{name}"].apply(arguments, keywords).get())


if __name__ == "__main__":
    logging.disable()
    globals()[NAME]()
