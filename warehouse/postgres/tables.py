"""The tables in a PostgreSQL schema, and eigenrank's notes of what it wrote to them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from eigenrank.messages.errors import InputError
from eigenrank.schemas.table import DOUBLE, Table
from eigenrank.sources.connections import identifier, literal
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.warehouse.layout import comment_statements
from eigenrank.warehouse.postgres.encoding import codec_of, fitted

if TYPE_CHECKING:
    from psycopg import Connection as Postgres

_NOTES = "eigenrank_parts"


class Schema:
    """A PostgreSQL schema, made if absent and locked for one transaction, so that runs take turns."""

    def __init__(self, postgres: Postgres[Any], name: str) -> None:
        self.postgres, self.name, self._quoted = postgres, name, identifier(name)
        self.codec = codec_of(postgres)
        postgres.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [f"eigenrank {self._quoted}"])
        self.run("SET LOCAL standard_conforming_strings = on")
        # A monitor's parts are its days as text, which must be written as DuckDB writes them.
        self.run("SET LOCAL DateStyle = ISO")
        # IF NOT EXISTS would need the right to create, which a role that was given a schema may lack.
        if not self.run(f"SELECT FROM pg_namespace WHERE nspname = {literal(name)}").rowcount:
            self.run(f"CREATE SCHEMA {self._quoted}")
        self._notes = self.table(_NOTES)
        if self._columns_of(self._notes) is None:
            columns = "job text, table_name text, part text, digest text"
            self.run(f"CREATE TABLE {self._notes} ({columns}, PRIMARY KEY (job, table_name, part))")
            self.run(f"COMMENT ON TABLE {self._notes} IS 'What eigenrank last wrote to the other tables.'")

    def run(self, statement: str) -> Any:
        """Run a statement that takes no parameters."""
        return self.postgres.execute(statement.encode())

    def table(self, name: str) -> str:
        return f"{self._quoted}.{name}"

    def text(self, value: str) -> str:
        """A text as an SQL literal, fitted to the database's encoding."""
        return literal(fitted(value, self.codec))

    def notes(self, job: str, table: str) -> dict[str, str]:
        """The digests noted for a job's rows in a table, by part.

        The table's layout is noted under the job '', and the job's owner under the table ''.
        """
        own = f"job = {self.text(job)} AND table_name = {literal(table)}"
        return dict(self.run(f"SELECT part, digest FROM {self._notes} WHERE {own}").fetchall())

    def note(self, job: str, table: str, notes: Mapping[str, str | None]) -> None:
        """Store the notes of these parts. None forgets a part."""
        own, parts = f"{self.text(job)}, {literal(table)}", ", ".join([*map(literal, notes), "NULL"])
        self.run(f"DELETE FROM {self._notes} WHERE (job, table_name) = ({own}) AND part IN ({parts})")
        if values := [f"({own}, {literal(part)}, {literal(note)})" for part, note in notes.items() if note]:
            self.run(f"INSERT INTO {self._notes} VALUES {', '.join(values)}")

    def lay_out(self, view: Table) -> None:
        """Make the table, or add the columns that are new or were dropped. Grants and views on it stay."""
        table, key = self.table(view.name), ", ".join(map(identifier, view.key))
        columns = [
            f"{identifier(each.name)} {'float8' if each.kind is DOUBLE else each.kind.sql}"
            for each in view.columns
        ]
        comments = comment_statements("TABLE", self.table(""), self._with_fitted_comments(view))
        layout, noted = fingerprint([columns, key, comments]), self.notes("", view.name)
        present = self._columns_of(table)
        if present is None:
            self.run(f"CREATE TABLE {table} ({', '.join(columns)}, PRIMARY KEY ({key}))")
        elif not noted:
            raise InputError(
                f"It has a table {table} that eigenrank did not make. Set publish_to.schema to another."
            )
        elif lacking := set(view.names) - present:
            self.run(f"ALTER TABLE {table} {', '.join(f'ADD IF NOT EXISTS {each}' for each in columns)}")
            # Every job's rows have gaps now, so each sends them all at its next run.
            self.run(f"DELETE FROM {self._notes} WHERE table_name = {literal(view.name)}")
            if lacking & set(view.key):
                self._restore_key(table, key)
        elif noted[""] == layout:
            return
        self.run(";".join(comments))
        self.note("", view.name, {"": layout})

    def _restore_key(self, table: str, key: str) -> None:
        """Empty a table that has lost a column of its key, and give it the key again.

        Its rows could no longer be told apart.
        """
        self.run(f"DELETE FROM {table}")
        has_key = f"SELECT FROM pg_index WHERE indrelid = {literal(table)}::regclass AND indisprimary"
        if not self.run(has_key).rowcount:
            self.run(f"ALTER TABLE {table} ADD PRIMARY KEY ({key})")

    def _with_fitted_comments(self, view: Table) -> Table:
        columns = tuple(replace(each, meaning=fitted(each.meaning, self.codec)) for each in view.columns)
        return replace(view, grain=fitted(view.grain, self.codec), columns=columns)

    def _columns_of(self, table: str) -> set[str] | None:
        """The names of a table's columns; or None, if there is no such table."""
        found = self.run(f"SELECT attname FROM pg_attribute WHERE attrelid = to_regclass({literal(table)})")
        return {name for (name,) in found} or None
