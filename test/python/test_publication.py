"""Changes cannot be decoded logically, so a write that subscribers would miss is refused."""

import psycopg2.errors
import pytest

from events import Events
from harness.session import Session


def test_writes_to_a_published_table_are_refused(start_server):
    db = Session(start_server({"wal_level": "logical"}))
    events = Events(db).create()
    events.insert()
    db.execute("CREATE PUBLICATION everything FOR TABLE events")
    for write in (events.insert, events.rewrite, lambda: events.copy(10),
                  lambda: db.execute("DELETE FROM events")):
        with pytest.raises(psycopg2.errors.FeatureNotSupported):
            write()
    events.assert_intact()

    db.execute("DROP PUBLICATION everything")
    events.insert()
    events.assert_intact()
