"""Record which warehouse owns a spec's rows in PostgreSQL, so that no other warehouse erases them.

The schema notes the owner's id, which its backups share, and a hash of each place that it has written from.
"""

from eigenrank.messages.errors import WarehouseError
from eigenrank.sources.connections import Connection, rows
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.spec.job import Job
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.postgres.tables import Schema


def claim(schema: Schema, warehouse: Connection, spec: Job, replace: bool) -> None:
    """Note this warehouse as the owner of the spec's rows. Refuse if another is, unless told to `replace`."""
    noted = schema.notes(spec.name, "")
    ((own_id,),) = rows(warehouse, f"SELECT warehouse_id FROM {HISTORY}.identity")
    sql = f"SELECT run_id FROM {HISTORY}.runs WHERE evaluation = ? AND status = 'succeeded'"
    own_runs = {each for (each,) in rows(warehouse, sql, spec.name)}
    place, places = fingerprint(str(spec.warehouse.resolve())), noted.get("places", "").split()
    if noted.get("warehouse") == own_id and places[-1:] == [place]:
        return
    their_runs = _runs_there(schema, spec.name)
    if noted.get("warehouse") == own_id:
        # The same id means that the warehouse was moved or restored. But if it has written from this place
        # before, and PostgreSQL has a later run that it lacks, a copy of it has taken over.
        is_other = place in places and not own_runs.issuperset(their_runs[-1:])
    else:
        # Release 0.2.0 noted no owner, and its backups have no id. A run in common proves it.
        is_other = bool(noted or their_runs) and own_runs.isdisjoint(their_runs)
    if is_other and not replace:
        raise WarehouseError(
            f'Schema "{schema.name}" in PostgreSQL has the results of a different spec named "{spec.name}", '
            "from another warehouse. Nothing was changed there, and this run's results are in "
            f"{spec.warehouse.name} alone. Give this one another name or publish_to.schema; or, if it is to "
            "take that one's place, run it with --replace."
        )
    # A warehouse that has only failures has nothing to lose.
    if own_runs or noted:
        places = [*(each for each in places if each != place), place]
        schema.note(spec.name, "", {"warehouse": own_id, "places": " ".join(places)})


def _runs_there(schema: Schema, name: str) -> list[str]:
    """The ids of the successful runs that PostgreSQL lists, oldest first."""
    found = schema.run(
        f"SELECT run_id FROM {schema.table('runs')} WHERE evaluation = {schema.text(name)} "
        "AND status IS DISTINCT FROM 'failed' ORDER BY published_at"
    )
    return [each for (each,) in found]
