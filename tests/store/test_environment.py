"""What Decisis assumes of SQLite and PostgreSQL is set up, or refused by name."""

import sqlite3
from contextlib import closing
from functools import partial
from urllib.parse import quote

import httpx
import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Engine, event
from sqlalchemy.exc import OperationalError

import decisis
from decisis import Invalid, Unavailable
from decisis.store.db.engine import Database
from support.sites import Site

PLAIN = {"question": "Which queue?", "because": "We need replay."}


def pragma(site, name):
    with closing(Database(site.home / "decisis.db")) as database, database.connect() as connection:
        return connection.exec_driver_sql(f"PRAGMA {name}").scalar()


def test_a_restored_backup_is_put_back_in_wal_mode(site, ledger, tmp_path):
    decision = ledger.record(**PLAIN)
    with Site(tmp_path / "restored") as restored:
        restored.home.mkdir()
        with closing(sqlite3.connect(site.home / "decisis.db")) as source:
            source.execute("VACUUM INTO ?", [str(restored.home / "decisis.db")])
        assert "not in WAL mode" in restored.attempt("doctor").output
        assert restored.open().decision(decision.id) == decision
        assert (pragma(restored, "journal_mode"), pragma(restored, "fullfsync")) == ("wal", 1)


def test_an_old_sqlite_is_refused_by_name(site, monkeypatch):
    site.run("record", "Why?", "--because", "So.")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 37, 2))
    for command in (["precedents", "why"], ["doctor"]):
        refused = site.attempt(*command)
        assert refused.exit_code == 1
        assert "3.38 or later" in " ".join(refused.output.split())


@pytest.mark.parametrize("version", ["0001", "8d3f2a"])
def test_another_programs_database_is_refused_untouched(any_site, version):
    any_site.home.mkdir()
    location = any_site.database_url or any_site.home / "decisis.db"
    with closing(Database(location)) as database, database.connect() as connection:
        connection.exec_driver_sql("CREATE TABLE alembic_version (version_num text)")
        connection.exec_driver_sql(f"INSERT INTO alembic_version VALUES ('{version}')")
        with pytest.raises(Unavailable, match="another program's table alembic_version"):
            any_site.open().record(**PLAIN)
        assert connection.exec_driver_sql("SELECT * FROM alembic_version").all() == [(version,)]


def test_a_database_that_is_not_utf8_is_refused_by_name(postgres, tmp_path):
    url = postgres.new_database()
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE latin ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
    site = Site(tmp_path / "home", url.replace(conninfo_to_dict(url)["dbname"], "latin"))
    with site, pytest.raises(Unavailable, match="encoding is LATIN1, and Decisis needs UTF8"):
        site.open().record(**PLAIN)


def test_urls_that_psql_takes_connect(postgres, tmp_path):
    parts = conninfo_to_dict(postgres.new_database())
    socket, absent = (quote(str(folder), safe="") for folder in (postgres.folder, tmp_path))
    for hosts in (f"{socket}:{postgres.port}", f"{absent}:1,127.0.0.1:{postgres.port}"):
        url = f"postgres://{parts['user']}@{hosts}/{parts['dbname']}?target_session_attrs=any"
        with closing(Database(url)) as database, database.connect() as connection:
            name = connection.exec_driver_sql("SELECT current_database()").scalar()
        assert name == parts["dbname"]


@pytest.mark.parametrize("url", ["mysql://me:secret@db/x", "postgresql://me:secret@a,b/x?wrong=1"])
def test_a_wrong_url_is_refused_without_its_password(url):
    with pytest.raises(Invalid, match=r"^DECISIS_DATABASE_URL must look like \S+$"):
        Database(url)


@pytest.mark.parametrize("has_folder", [False, True])
def test_a_refused_replay_makes_no_store(site, ledger, tmp_path, has_folder):
    decision = ledger.record(**PLAIN)
    trail = site.run("trail", "export", "--org", "local")
    (parent := tmp_path / "elsewhere").mkdir()
    with Site(parent if has_folder else parent / "deep/home") as copy:
        refused = copy.attempt("trail", "replay", "-", stdin=trail.replace("queue", "cache"))
        assert (refused.exit_code, list(parent.iterdir())) == (1, [])
        copy.run("trail", "replay", "-", stdin=trail)
        assert copy.open().decision(decision.id) == decision


def test_an_erasure_warns_its_caller_when_the_file_cannot_be_rewritten(site, ledger, caplog):
    def full_disk(connection, cursor, statement, *_):
        if statement == "VACUUM":
            raise OperationalError(statement, None, sqlite3.OperationalError("disk is full"))

    decision, token = ledger.record(**PLAIN), site.token("local", ledger.me().name)
    url = f"{site.url}/v1/orgs/local/records/{decision.id}/erase"
    erase = partial(httpx.post, url, json={}, headers={"Authorization": f"Bearer {token}"})
    event.listen(Engine, "before_cursor_execute", full_disk)
    try:
        [warning] = erase().json()["warnings"]
        assert "may still be in the store's files" in warning
        with decisis.connect(site.url, token=token) as remote:
            assert remote.erase(decision.id) == ledger.decision(decision.id)
        assert warning in caplog.text
        assert "erased words may still be in it" in " ".join(site.attempt("doctor").output.split())
    finally:
        event.remove(Engine, "before_cursor_execute", full_disk)
    assert erase().json()["warnings"] == []
