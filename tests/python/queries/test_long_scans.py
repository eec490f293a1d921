"""A scan of hundreds of rows reads ahead, and still gives each row its own values."""

import json

ROWS = 400


def values(n):
    """Runs of one text, texts with a NUL, NULLs, and a large dictionary of fields."""
    run = ["same", "a\0b", None, "é"][n // 100]
    return f"{n:03}", run, n * 7 % 11 or None, n / 4


def test_each_row_of_a_long_scan_has_its_own_values(vault):
    for n in range(ROWS):
        _, run, k, x = values(n)
        front = f"run: {json.dumps(run)}\nk: {json.dumps(k)}\nx: {x}\nmore: [a{n}, b{n}, c{n}]"
        vault.write(f"T/{n:03}.md", f"---\n{front}\n---\n")
    db = vault.connect()
    db.rows("SELECT create_table('t', 'run TEXT, k INT, x REAL', '{\"folder\": \"T\"}')")
    rows = {n: values(n) for n in range(ROWS)}

    def check():
        select = "SELECT substr(path, 3, 3), run, k, x FROM t"
        every = list(rows.values())
        assert db.rows(select) == every
        assert db.rows(f"{select} ORDER BY x DESC") == every[::-1]
        assert db.rows(f"{select} WHERE k + 0 > 7") == [row for row in every if (row[2] or 0) > 7]
        assert db.rows(f"{select} LIMIT 70 OFFSET 130") == every[130:200]
        again = "SELECT (SELECT sum(x) FROM t WHERE x >= column1) FROM (VALUES (0), (50), (10))"
        assert db.column(again) == [sum(r[3] for r in every if r[3] >= x) for x in (0, 50, 10)]
        fields = "SELECT substr(path, 3, 3), value FROM list_fields WHERE key = 'more'"
        assert db.rows(fields) == [(f"{n:03}", f"{each}{n}") for n in rows for each in "abc"]
        runs = "SELECT value FROM list_fields WHERE key = 'run' AND value IS NOT NULL ORDER BY 1"
        assert db.column(runs) == sorted(row[1] for row in every if row[1] is not None)

    check()
    db.rows("BEGIN")
    for n in 70, 128, 250:
        db.rows("UPDATE t SET run = 'changed' WHERE x = ?", n / 4)
        rows[n] = (rows[n][0], "changed", *rows[n][2:])
    check()


def test_lookups_in_any_order_find_their_links(vault):
    linked = "bdeg"
    for name in "abcdefgh":
        vault.write(f"{name}.md", "")
    vault.write("index.md", " ".join(f"[[{name}]]" for name in linked))
    db = vault.connect()
    db.rows("SELECT count(*) FROM list_links")
    asked = "abbcadecdhgfegah"
    query = """SELECT target_path, target FROM json_each(?) j
               CROSS JOIN list_links ON target_path = j.value || '.md'"""
    found = db.rows(query, json.dumps(list(asked)))
    assert found == [(f"{name}.md", name) for name in asked if name in linked]


def test_a_part_of_the_body_is_found_in_every_batch_and_in_order(vault):
    wanted = [0, 1, 2, 6, 7, 510, 511, 1022, 1023, 1921, 1922, 1999]
    for n in range(2000):
        filler = f"Line {n} of a long note.\n" * (20_000 if n % 500 == 3 else 40)
        vault.write(f"{n:04}.md", filler + ("Night City" if n in wanted else "night"))
    db = vault.connect()
    query = "SELECT CAST(name AS INT) FROM list_notes WHERE body LIKE ?"
    assert db.column(query, "%night city%") == wanted
    assert db.column(f"{query} LIMIT 6", "%night city%") == wanted[:6]
    assert db.column(query, "%long note%") == list(range(2000))
    assert db.column(query, "%day%") == []
