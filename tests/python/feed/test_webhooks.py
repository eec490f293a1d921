"""Webhooks, against real receivers on loopback."""

import base64
import json
import os
import re
import sqlite3
import subprocess
import sys
import threading
import urllib.error
import urllib.request

import pytest
from support import DEADLINE, ROOT, run, wait_until
from support.receiver import (
    Receiver,
    endless,
    hang_up,
    make_certificate,
    never_answer,
    stalled_body,
    status,
)
from support.store import let_expire
from support.system import has, needs

pytestmark = pytest.mark.sweeps

FOLDER = "datanotes/main/public/film"
INSTANT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
PASSWORD = "hunter2"


@pytest.fixture(autouse=True)
def plain_network(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith(("SSL_CERT_", "CURL_")):
            monkeypatch.delenv(name)


@pytest.fixture
def serve():
    receivers = []

    def make(*answers, start=True, **options):
        receivers.append(Receiver(*answers, **options))
        if start:
            receivers[-1].start()
        return receivers[-1]

    yield make
    for receiver in receivers:
        receiver.stop()


@pytest.fixture
def films(db, vault, serve):
    """`db` with an empty table, and the feed's head at 1. It closes before the receivers do."""
    db.rows("SELECT create_table('film', 'title TEXT NOT NULL, status TEXT, rating INT')")
    yield db
    vault.close()


@pytest.fixture
def start_watcher(vault):
    """Starts a shell that stays in datanotes_watch."""
    shells = []

    def start():
        shells.append(vault.start_shell())
        shells[-1].stdin.write("SELECT count(*) FROM film;\nSELECT datanotes_watch();\n")
        shells[-1].stdin.flush()
        assert shells[-1].stdout.readline()
        return shells[-1]

    yield start
    for shell in shells:
        with shell:
            shell.kill()


def create(db, url, **options):
    return json.loads(db.value("SELECT create_webhook(?, ?)", url, json.dumps(options)))


def insert(db, *titles):
    db.rows("INSERT INTO film(title) SELECT value FROM json_each(?)", json.dumps(titles))


def wait_until_delivered(db):
    behind = "SELECT id FROM list_webhooks WHERE cursor < datanotes_feed_head()"
    wait_until(lambda: not db.rows(behind))


def wait_for_error(db):
    return wait_until(lambda: db.value("SELECT last_error FROM list_webhooks"))


def test_a_receiver_gets_the_signed_events_of_the_feed(films, serve):
    receiver = serve()
    actor = {"session": "history", "harness": "docs-example", "auth": "owner"}
    films.rows("SELECT datanotes_set_actor(?)", json.dumps(actor))
    films.rows("INSERT INTO film(title, status) VALUES ('His Girl Friday', 'to watch')")
    row = {"id": films.value("SELECT id FROM film"), "title": "His Girl Friday"}

    def expect(seq, kind, changes, film_status):
        at, migration_id = films.rows(
            "SELECT timestamp, migration_id FROM describe_history('film') LIMIT 1"
        )[0]
        return {
            "seq": seq,
            "at": at,
            "table": "main.public.film",
            "kind": kind,
            "op": f"{kind}_row",
            "path": f"{FOLDER}/His Girl Friday.md",
            "row_id": row["id"],
            "id": row["id"],
            "changes": changes,
            "version": seq - 1,
            "source": "engine",
            "row": {**row, "status": film_status},
            "actor": actor,
            "migration_id": migration_id,
        }

    added = {key: {"after": value} for key, value in {**row, "status": "to watch"}.items()}
    listed = json.loads(films.value("SELECT event FROM list_changes(1)"))
    assert list(listed.items()) == list(expect(2, "insert", added, "to watch").items())

    hook = create(films, receiver.url, tables=["film"])
    assert re.fullmatch("wh_[0-9a-f]{12}", hook_id := hook.pop("id"))
    assert re.fullmatch("[0-9a-f]{48}", secret := hook.pop("secret"))
    assert INSTANT.fullmatch(hook.pop("created_at"))
    settings = {"url": receiver.url, "tables": ["film"], "enabled": True}
    assert hook == {**settings, "cursor": 2, "failures": 0, "status": "ok"}

    films.rows("UPDATE film SET status = 'watched'")
    wait_until_delivered(films)
    [request] = receiver.requests
    event = expect(3, "update", {"status": {"before": "to watch", "after": "watched"}}, "watched")
    assert request.json == {"webhook": hook_id, "events": [event], "last": 3}
    assert request.is_signed_by(secret)
    assert (request.path, request.headers["Content-Type"]) == ("/hook", "application/json")
    assert request.headers["X-Datanotes-Delivery"] == "3"
    assert films.rows("SELECT cursor, failures, status FROM list_webhooks") == [(3, 0, "ok")]
    assert INSTANT.fullmatch(films.value("SELECT last_delivery FROM list_webhooks"))
    assert json.loads(films.value("SELECT delete_webhook(?)", hook_id)) == {"deleted": True}


def test_a_backlog_goes_out_in_order_in_batches_of_100(films, serve):
    receiver = serve()
    insert(films, *(f"Amélie {number}" for number in range(250)))
    hook = create(films, receiver.url, since=0)
    wait_until_delivered(films)
    assert [len(request.seqs) for request in receiver.requests] == [100, 100, 51]
    assert receiver.seqs == [*range(1, 252)]
    assert all(request.is_signed_by(hook["secret"]) for request in receiver.requests)


@pytest.mark.parametrize("mark", ["x", '"'], ids=["plain", "twice_as_long_in_json"])
def test_a_batch_is_closed_by_the_event_that_passes_512_kb(films, serve, mark):
    receiver = serve()
    rows = [(str(number), mark * 150_000) for number in range(6)]
    films.executemany("INSERT INTO film(title, body) VALUES (?, ?)", rows)
    create(films, receiver.url, since=1, bodies=True)
    wait_until_delivered(films)
    batches = {"x": [[2, 3, 4, 5], [6, 7]], '"': [[2, 3], [4, 5], [6, 7]]}
    assert [request.seqs for request in receiver.requests] == batches[mark]


def test_filters_pass_over_events_and_follow_renames(films, serve):
    receiver = serve()
    filters = {"kinds": ["update"], "columns": ["rating"], "where": {"rating": {"gte": 4}}}
    create(films, receiver.url, tables=["film"], **filters)
    insert(films, "Faust")
    films.rows("UPDATE film SET rating = 2")
    films.rows("SELECT rename_column('film', 'rating', 'stars')")
    films.rows("SELECT alter_table('film', ?)", '{"name": "movie"}')
    films.rows("UPDATE movie SET stars = 5")
    films.rows("UPDATE movie SET status = 'seen'")
    wait_until_delivered(films)
    [request] = receiver.requests
    assert [event["changes"] for event in request.json["events"]] == [
        {"stars": {"before": 2, "after": 5}}
    ]


def test_a_filter_on_a_dropped_column_fails_and_keeps_its_events(films, serve):
    create(films, serve().url, where={"rating": 4})
    films.rows("SELECT drop_column('film', 'rating')")
    assert "rating" in wait_for_error(films)
    assert films.value("SELECT cursor FROM list_webhooks") == 1


def test_only_commits_are_sent_and_only_to_living_webhooks(films, serve):
    kept, deleted = serve(), serve()
    create(films, kept.url)
    films.rows("SELECT delete_webhook(?)", create(films, deleted.url)["id"])
    films.rows("BEGIN")
    insert(films, "Lost")
    films.rows("ROLLBACK")
    insert(films, "Faust")
    wait_until_delivered(films)
    [request] = kept.requests
    assert [event["row"]["title"] for event in request.json["events"]] == ["Faust"]
    assert deleted.requests == []


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (status(500), "HTTP 500"),
        (status(307, Location="/elsewhere"), "HTTP 307: redirects are not followed"),
        (hang_up, "returned nothing"),
        pytest.param(never_answer, "no answer within 10 s", marks=pytest.mark.waits),
        (endless(b"HTTP/1.1 503 Busy\r\n\r\n", b"x" * 999), "HTTP 503"),
        pytest.param(
            endless(b"HTTP/1.1 200 OK\r\n", b"More: " + b"x" * 999 + b"\r\n"),
            "did not end",
            marks=needs("header_limit"),
        ),
    ],
    ids=["500", "redirect", "hang up", "silence", "endless body", "endless headers"],
)
def test_a_failed_batch_is_sent_again_before_any_later_event(films, serve, answer, error):
    checked = threading.Event()

    def accept_once_checked(handler):
        checked.wait(DEADLINE)
        status(200)(handler)

    receiver = serve(answer, accept_once_checked)
    create(films, receiver.url)
    insert(films, "Faust")
    assert error in wait_for_error(films)
    insert(films, "Tabu")
    assert films.rows("SELECT cursor, status FROM list_webhooks") == [(1, "failing")]
    checked.set()
    wait_until_delivered(films)
    assert receiver.seqs == [2, 2, 3]
    assert {request.path for request in receiver.requests} == {"/hook"}
    assert films.rows("SELECT failures, status, last_error FROM list_webhooks") == [(0, "ok", None)]


@pytest.mark.parametrize("answer", [endless(b"HTTP/1.1 200 OK\r\n\r\n", b"x" * 999), stalled_body])
def test_a_2xx_counts_though_its_body_never_ends(films, serve, answer):
    receiver = serve(otherwise=answer)
    create(films, receiver.url)
    for title in ("Faust", "Tabu"):
        insert(films, title)
        wait_until_delivered(films)
    assert receiver.seqs == [2, 3]


@pytest.mark.waits
def test_a_refused_connection_is_retried_later_each_time(films, serve):
    receiver = serve(start=False)
    create(films, receiver.url)
    insert(films, "Faust")
    assert "Connection refused" in wait_for_error(films)
    seconds_to_retry = (
        "SELECT (julianday(retry_at) - julianday(created_at)) * 86400 FROM list_webhooks "
        "WHERE failures >= 2"
    )
    assert wait_until(lambda: films.column(seconds_to_retry))[0] >= 1 + 2
    receiver.start()
    wait_until_delivered(films)
    assert receiver.seqs == [2]


def test_a_silent_receiver_delays_no_other(films, serve):
    silent, healthy = serve(otherwise=never_answer), serve()
    hook = create(films, silent.url)
    create(films, healthy.url)
    for seq, title in enumerate(("Faust", "Tabu", "Sunrise"), 2):
        insert(films, title)
        healthy.wait_for(seq)
    assert films.value("SELECT failures FROM list_webhooks WHERE id = ?", hook["id"]) == 0
    films.rows("SELECT delete_webhook(?)", hook["id"])


@pytest.mark.parametrize(
    "variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE"] if has("libcurl") else [None]
)
def test_https_needs_a_trusted_certificate(films, vault, serve, tmp_path, monkeypatch, variable):
    certificate = make_certificate(tmp_path / "receiver.pem")
    receiver = serve(certificate=certificate)
    create(films, receiver.url)
    insert(films, "Faust")
    assert "certificate is not trusted" in wait_for_error(films)
    vault.close()
    assert receiver.requests == []
    if variable:  # On Windows it would take a change to the machine's own authorities.
        monkeypatch.setenv(variable, str(certificate))
        wait_until_delivered(vault.connect())
        assert receiver.seqs == [2]


@needs("libcurl")
def test_a_certificate_for_another_host_is_refused(films, serve, tmp_path, monkeypatch):
    certificate = make_certificate(tmp_path / "other.pem", "DNS:other.invalid")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    receiver = serve(certificate=certificate)
    create(films, receiver.url)
    insert(films, "Faust")
    assert "another host" in wait_for_error(films)
    assert receiver.requests == []


def test_a_loopback_receiver_is_reached_without_the_proxy(films, vault, serve):
    receiver, proxy = serve(), serve()
    create(films, receiver.url)
    vault.close()
    vault.shell("INSERT INTO film(title) VALUES ('Faust');", env={"http_proxy": proxy.url})
    assert (receiver.seqs, proxy.seqs) == ([2], [])


@pytest.mark.parametrize("ending", ["", pytest.param(".exit 3", marks=needs("exit_handlers"))])
def test_a_one_shot_shell_delivers_before_it_exits(films, vault, serve, tmp_path, ending):
    certificate = make_certificate(tmp_path / "receiver.pem")
    receiver = serve(certificate=certificate if has("libcurl") else None)
    create(films, receiver.url)
    vault.close()
    script = f"INSERT INTO film(title) VALUES ('Faust');\n{ending}\n"
    result = vault.run_shell(script, env={"SSL_CERT_FILE": str(certificate)})
    assert (result.returncode, result.stderr) == (3 if ending else 0, "")
    assert receiver.seqs == [2]
    assert vault.shell("SELECT cursor FROM list_webhooks;") == ["2"]


@pytest.mark.waits
def test_one_shot_shells_give_up_on_a_silent_receiver_and_notice_its_return(films, vault, serve):
    receiver = serve(otherwise=never_answer)
    create(films, receiver.url)
    vault.close()
    vault.shell("INSERT INTO film(title) VALUES ('Faust');")
    state = "SELECT cursor, last_error FROM list_webhooks;"
    assert vault.shell(state) == ["1|no answer before the vault was closed"]
    receiver.otherwise = status(204)
    wait_until(lambda: vault.shell(state) == ["2|"])
    assert set(receiver.seqs) == {2}


@pytest.mark.no_sanitizers
@needs("linux")
def test_a_stuck_name_lookup_blocks_neither_others_nor_exit(films, vault, serve, tmp_path):
    source = tmp_path / "stuck.c"
    source.write_text(
        "#include <fcntl.h>\n#include <unistd.h>\n"
        f'int getaddrinfo() {{ creat("{tmp_path}/asked", 0600); for (;;) pause(); }}\n'
    )
    run("cc", "-shared", "-fPIC", "-o", tmp_path / "stuck.so", source)
    healthy = serve()
    create(films, f"http://{'x' * 64}.invalid/")  # Too long a label for any real lookup.
    create(films, healthy.url)
    vault.close()
    script = "INSERT INTO film(title) VALUES ('Faust');"
    vault.shell(script, env={"LD_PRELOAD": str(tmp_path / "stuck.so")})
    assert (tmp_path / "asked").exists()
    assert healthy.seqs == [2]


def test_a_killed_process_hands_its_batch_to_the_next(films, vault, serve, start_watcher):
    receiver = serve(status(204), never_answer)
    create(films, receiver.url)
    vault.close()
    first = start_watcher()
    vault.write(f"{FOLDER}/Faust.md", "---\ntitle: Faust\n---\n")
    receiver.wait_for(2)
    start_watcher()
    vault.write(f"{FOLDER}/Tabu.md", "---\ntitle: Tabu\n---\n")
    receiver.wait_for(3)
    first.kill()
    wait_until(lambda: len(receiver.requests) == 3)
    assert receiver.seqs == [2, 3, 3]


def test_several_processes_send_each_event_once_and_in_order(films, vault, serve, start_watcher):
    receiver = serve()
    vault.close()
    start_watcher()
    start_watcher()
    vault.shell(f"SELECT create_webhook('{receiver.url}');")
    for number in range(5):
        vault.shell(f"INSERT INTO film(title) VALUES ('A{number}');" * 3)
    receiver.wait_for(16)
    assert receiver.seqs == [*range(2, 17)]


def test_events_expire_only_once_they_are_sent(films, vault, serve):
    receiver = serve(start=False)
    insert(films, "Faust")
    create(films, receiver.url)
    films.rows("UPDATE film SET rating = 4")
    films.rows("DELETE FROM film")
    unsent = [json.loads(event) for event in films.column("SELECT event FROM list_changes(2)")]

    def reopen_a_year_later():
        let_expire(vault, days=365)
        db = vault.connect()
        insert(db, "Tabu")
        return db

    db = reopen_a_year_later()
    assert db.column("SELECT seq FROM list_changes") == [3, 4, 5]
    receiver.start()
    wait_until_delivered(db)
    assert receiver.seqs == [3, 4, 5]
    sent = receiver.requests[0].json["events"][:2]
    assert [event["changes"] for event in sent] == [event["changes"] for event in unsent]
    assert reopen_a_year_later().column("SELECT seq FROM list_changes") == [6]


def test_a_read_only_process_delivers_nothing(films, vault, serve):
    receiver = serve()
    create(films, receiver.url)
    vault.close()
    vault.write(f"{FOLDER}/Faust.md", "---\ntitle: Faust\n---\n")
    assert vault.shell("SELECT title FROM film;", env={"DATANOTES_READONLY": "1"}) == ["Faust"]
    assert receiver.requests == []
    vault.shell("SELECT title FROM film;")
    assert receiver.seqs == [2]


def test_the_secret_and_the_password_show_nowhere(films, vault, serve):
    receiver = serve(otherwise=status(401))
    url = receiver.url.replace("//", f"//ada:{PASSWORD}@")
    films.rows("SELECT configure_database(?)", '{"tool_calls": true}')
    films.rows("BEGIN")
    hook = json.loads(films.value(f"SELECT create_webhook('{url}')"))
    insert(films, "Faust")
    films.rows("COMMIT")
    shown = [films.rows("SELECT datanotes_last_commit()")]
    [(answer, _)] = films.rows(f"SELECT create_webhook('{url}2'), add_column('film', 'x TEXT')")
    other = json.loads(answer)
    secrets = [hook.pop("secret"), other.pop("secret"), PASSWORD]
    assert hook["url"] == receiver.url.replace("//", "//ada:***@")
    wait_until(lambda: films.rows("SELECT 1 FROM list_webhooks WHERE failures > 0"))
    basic = base64.b64encode(f"ada:{PASSWORD}".encode()).decode()
    assert receiver.requests[0].headers["Authorization"] == f"Basic {basic}"

    shown += [hook, other, vault.files(), [request.body for request in receiver.requests]]
    for source in (
        "datanotes_last_commit()",
        "* FROM list_webhooks",
        "* FROM list_migrations",
        "* FROM describe_history",
        """event FROM list_changes(0, '{"kinds": ["tool_call", "insert"]}')""",
    ):
        shown.append(films.rows(f"SELECT {source}"))
    for call, reason in [
        ("create_webhook(?)", "already has this URL"),
        ("delete_webhook(?)", "there is no webhook with that id"),
    ]:
        with pytest.raises(sqlite3.Error, match=reason) as refusal:
            films.rows(f"SELECT {call}", url)
        shown.append(str(refusal.value))
    assert [secret for secret in secrets if secret in repr(shown)] == []


@pytest.mark.parametrize(
    "url",
    [
        f"ftp://ada:{PASSWORD}@127.0.0.1/",
        f"ada:{PASSWORD}@127.0.0.1/",
        f"http://ada:{PASSWORD}@127.0.0.1:port/",
        f"http://ada:{PASSWORD} @127.0.0.1/",
        f"http://ada:{PASSWORD}/x@127.0.0.1/",
        f"http://ada:12/{PASSWORD}@127.0.0.1/",
        f"http://ada:#{PASSWORD}@127.0.0.1/",
        f"http://ada:x@y/{PASSWORD}@127.0.0.1/",
        f"http:///ada:{PASSWORD}@127.0.0.1/",
    ],
)
def test_a_malformed_url_is_refused_without_being_quoted(films, url):
    with pytest.raises(
        sqlite3.OperationalError, match="the URL (must start with|is malformed|has an '@')"
    ) as refusal:
        create(films, url, dry_run=True)
    assert PASSWORD not in str(refusal.value)


@pytest.mark.waits
def test_the_manuals_receiver_takes_signed_batches_only(films, serve):
    [program] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/webhooks.md").read_text(), re.S)
    place = serve(start=False)
    secret = create(films, place.url)["secret"]
    place.stop()

    def status_of_unsigned_batch():
        try:
            return urllib.request.urlopen(place.url, b'{"events": []}', DEADLINE).status
        except urllib.error.URLError as error:
            return getattr(error, "code", None)

    command = [sys.executable, "-c", program, str(place.port)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, env={**os.environ, "SECRET": secret}, **pipes) as receiver:
        try:
            assert wait_until(status_of_unsigned_batch) == 401
            insert(films, "Faust")
            wait_until_delivered(films)
        finally:
            receiver.kill()
        assert receiver.stdout.read() == f"2 insert {FOLDER}/Faust.md\n"


def test_headers_are_sent_and_never_shown(films, serve):
    receiver = serve(status(500))
    options = {"headers": {"Authorization": f"Bearer {PASSWORD}", "X-Team": "a; b"}, "bodies": True}
    answer = films.value("SELECT create_webhook(?, ?)", receiver.url, json.dumps(options))
    films.rows("INSERT INTO film(title, body) VALUES ('Faust', 'A pact.')")
    request = wait_until(lambda: receiver.requests)[0]
    assert [request.headers[name] for name in options["headers"]] == [f"Bearer {PASSWORD}", "a; b"]
    assert request.is_signed_by(json.loads(answer)["secret"])
    assert [event["body"] for event in request.json["events"]] == ["A pact."]
    wait_until(lambda: films.value("SELECT failures OR last_delivery FROM list_webhooks"))
    assert films.rows("SELECT headers, bodies FROM list_webhooks") == [
        ('["Authorization","X-Team"]', 1)
    ]
    shown = [films.rows(f"SELECT * FROM {table}") for table in ("list_webhooks", "list_migrations")]
    assert PASSWORD not in repr([answer, shown, films.rows("SELECT datanotes_last_commit()")])


@pytest.mark.parametrize(
    ("headers", "error"),
    [
        (f'{{"A": "{PASSWORD}\\r\\nB: 1"}}', "the header A needs a value of one line of ASCII"),
        (f'{{"A": "{PASSWORD}\\u0000"}}', "the header A needs a value of one line of ASCII"),
        ('{"A": ""}', "the header A needs a value of one line of ASCII"),
        (f'{{"A: {PASSWORD}": "1"}}', "the name of header 1 must be one word"),
        (f'{{"content-LENGTH": "{PASSWORD}"}}', "content-LENGTH is set by the sender itself"),
        (f'["A: {PASSWORD}"]', "the option 'headers' must map names to texts"),
        (f'{{"A": "{PASSWORD}}}', "options is not valid JSON: parse error at line 1"),
        (f'{{"A": "{PASSWORD * 2000}"}}', "the headers may take 8000 bytes in all"),
    ],
    ids=range(8),
)
def test_a_header_that_would_not_arrive_as_given_is_refused(films, headers, error):
    with pytest.raises(sqlite3.Error, match=error) as refusal:
        films.rows("SELECT create_webhook('http://127.0.0.1:1/', ?)", f'{{"headers": {headers}}}')
    assert PASSWORD not in str(refusal.value)
