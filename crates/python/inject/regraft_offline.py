"""Keeps an application that is only being looked at from its databases, its queue and the network."""

from __future__ import annotations

import importlib.abc
import importlib.machinery
import sqlite3
import sys
from types import ModuleType
from typing import Any, Sequence

# Drivers that connect in C, where no audit hook sees it, each with the functions that do.
DRIVERS = {
    "MySQLdb": ("connect", "Connect", "Connection"),
    "cx_Oracle": ("connect",),
    "mariadb": ("connect",),
    "mysql.connector": ("connect",),
    "oracledb": ("connect",),
    "psycopg": ("connect", "Connection.connect", "AsyncConnection.connect"),
    "psycopg2": ("connect",),
    "pymssql": ("connect",),
    "pyodbc": ("connect",),
}


def refuse(*arguments: object, **keywords: object) -> None:
    raise ConnectionRefusedError("Regraft lets an application open no connection while it reads it")


def audit(event: str, arguments: tuple[Any, ...]) -> None:
    # Some libraries bind to a free port as they load, to see whether there is IPv6. A server names its port.
    is_server = event == "socket.bind" and tuple(arguments[1][1:2]) != (0,)
    if is_server or event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
        refuse()


class Disconnecting(importlib.abc.MetaPathFinder):
    """Takes the connecting functions out of each driver as it loads."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name in DRIVERS else None
        if spec is None or spec.loader is None:
            return None
        run = spec.loader.exec_module

        def run_and_disconnect(module: ModuleType) -> None:
            run(module)
            for dotted in DRIVERS[name]:
                owner, _, function = dotted.rpartition(".")
                setattr(getattr(module, owner, module), function, refuse)

        spec.loader.exec_module = run_and_disconnect  # type: ignore[method-assign]
        return spec


def install() -> None:
    connect = sqlite3.connect

    def connect_to_memory(database: object = None, *arguments: Any, **keywords: Any) -> Any:
        return connect(":memory:", *arguments, **keywords)

    # Many small applications make their tables as they load, which an empty database in memory serves as well.
    for module in (sqlite3, sqlite3.dbapi2):
        vars(module)["connect"] = connect_to_memory
    sys.meta_path.insert(0, Disconnecting())
    sys.addaudithook(audit)
