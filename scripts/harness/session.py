"""A connection to a private server. It is in autocommit mode: send BEGIN to open a transaction."""

import io
from typing import IO, Any

import psycopg2

from harness.server import PORT, SUPERUSER, Server


class Session:
    def __init__(self, server: Server, database: str = "postgres") -> None:
        self.server = server
        self.database = database
        self.connection = psycopg2.connect(host=str(server.directory), port=PORT, user=SUPERUSER,
                                           dbname=database)
        self.connection.autocommit = True
        self.pid: int = self.connection.get_backend_pid()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def another(self) -> "Session":
        """A new session in the same database."""
        return Session(self.server, self.database)

    def execute(self, sql: str, *parameters: object) -> int:
        """Returns the number of rows that the last statement touched."""
        return int(self._cursor_after(sql, parameters).rowcount)

    def rows(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        return list(self._cursor_after(sql, parameters).fetchall())

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        (value,) = self.column(sql, *parameters)
        return value

    def copy_in(self, sql: str, data: str | IO[bytes]) -> None:
        """Runs a COPY ... FROM STDIN."""
        source = io.StringIO(data) if isinstance(data, str) else data
        self.connection.cursor().copy_expert(sql, source, size=1 << 16)

    def _cursor_after(self, sql: str, parameters: tuple[object, ...]) -> Any:
        cursor = self.connection.cursor()
        cursor.execute(sql, parameters or None)
        return cursor
