"""JSONB, which SQLite has from 3.45, is taken as the JSON that it encodes."""

import pytest
from support.main_job import from_conda

TABLE = """
SELECT create_table('t', jsonb('[{"name": "name", "type": "string"}, {"name": "tags", "type": "list"},
  {"name": "data", "type": "json"}, {"name": "memo", "type": "string"},
  {"name": "n", "type": "integer"}]'), jsonb_object('folder', 'T')) ->> 'ok';
INSERT INTO t(id, name, tags) VALUES ('1', 'a', jsonb_array('abc')), ('2', 'b', jsonb_array('abc'));
"""


@pytest.fixture
def shell(vault):
    program = from_conda("sqlite3")
    assert vault.shell(TABLE, program=program) == ["1"]
    return lambda script: vault.run_shell(script, program=program)


@pytest.mark.parametrize(
    ("column", "given", "lines"),
    [
        ("tags", "jsonb_insert(tags, '$[#]', 'x')", "tags:\n  - abc\n  - x\n"),
        ("tags", "jsonb('[]')", ""),
        ("tags", "jsonb('\"a-longer-piece-of-text\"')", "tags:\n  - a-longer-piece-of-text\n"),
        ("data", "jsonb_object('a', 1.5)", "data:\n  a: 1.5\n"),
        ("data", "jsonb('1')", "data: 1\n"),
        ("data", "jsonb('\"[1, 2, 3, 4, 5]\"')", 'data: "[1, 2, 3, 4, 5]"\n'),
        ("memo", "jsonb_array('abc')", 'memo: "[\\"abc\\"]"\n'),
        ("memo", "jsonb('\"a longer piece of text\"')", "memo: a longer piece of text\n"),
        ("n", "jsonb('7')", '"n": 7\n'),
    ],
)
def test_a_column_gets_the_value(vault, shell, column, given, lines):
    clear = "" if column == "tags" else ", tags = NULL"
    assert shell(f"UPDATE t SET {column} = {given}{clear};").stderr == ""
    for name in "ab":
        entries = vault.read(f"T/{name}.md").splitlines(keepends=True)
        known = ("---", "table:", "id:", "name:", "\n")
        assert "".join(line for line in entries if not line.startswith(known)) == lines


def test_properties_and_arguments_take_it(shell):
    result = shell("""
        UPDATE list_notes SET properties = jsonb_set(properties, '$.n', 4);
        SELECT add_constraint('t', 'small', jsonb('{"n": {"lt": 9}}')) ->> 'ok';
        SELECT drop_table('t', jsonb_object('dry_run', true)) ->> 'dry_run';
        SELECT count(*) FROM list_changes(0, jsonb('{"kinds": ["update"]}'));
        SELECT name, n, tags FROM t;
    """)
    assert result.stderr == ""
    assert result.stdout.split() == ["1", "1", "2", 'a|4|["abc"]', 'b|4|["abc"]']


@pytest.mark.parametrize("column", ["memo", "tags", "n"])
def test_a_stray_byte_erases_nothing(vault, shell, column):
    before = vault.files()
    for byte in ("00", "01", "07"):
        assert "the BLOB is not UTF-8 text" in shell(f"UPDATE t SET {column} = x'{byte}';").stderr
    assert vault.files() == before


@pytest.mark.parametrize("column", ["memo", "tags", "data"])
def test_a_blob_that_is_both_text_and_jsonb_is_not_guessed_at(vault, shell, column):
    before = vault.files()
    errors = shell(f"UPDATE t SET {column} = CAST('Winter' AS BLOB);").stderr
    assert f"{column}: the BLOB is both the text 'Winter' and the JSONB of '\"inter\"'" in errors
    assert vault.files() == before
