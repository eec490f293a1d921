-- What would not be enforced is refused, naming the way that works.
SELECT create_table('t', 'a INT DEFAULT (abs(random()))');
--! the default abs(random()) is an expression
SELECT create_table('t', 'a TEXT DEFAULT (datetime(''now'', ''+1 day''))');
--! the default datetime('now', '+1 day') is an expression
SELECT create_table('t', 'a INT DEFAULT ''many''');
--! the default of column 'a'
SELECT create_table('t', 'a TEXT NOT NULL DEFAULT ''''');
--! an empty value is NULL in a note; leave out NOT NULL
SELECT create_table('t', 'a INT, b INT AS (a * 2)');
--! an SQL expression cannot be kept in notes
SELECT create_table('t', 'id TEXT PRIMARY KEY AUTOINCREMENT');
--! only the primary key is numbered; write id INTEGER PRIMARY KEY
SELECT create_table('t', 'id SERIAL');
--! only the primary key is numbered
SELECT create_table('t', 'a LIST, b, UNIQUE (a, b)');
--! the key 'a_b_key' cannot have 'a'
SELECT create_table('t', 'a TEXT COLLATE NOCASE');
--! write COLLATE in the query
SELECT create_table('t', 'a TEXT UNIQUE ON CONFLICT REPLACE');
--! a column cannot have ON CONFLICT
SELECT create_table('t', 'a LINK REFERENCES t ON DELETE CASCADE');
--! ON DELETE and ON UPDATE actions are not carried out
SELECT create_table('t', 'a INT REFERENCES t(id)');
--! write a LINK REFERENCES t
SELECT create_table('t', 'a LINK REFERENCES nowhere');
--! unknown table 'nowhere'
SELECT create_table('t', 'a BLOB');
--! a note cannot hold the type BLOB
SELECT create_table('t', 'a TEXT b INT');
--! a note cannot hold the type TEXT b INT

-- One list, and nothing after it.
SELECT create_table('t', 'a INT); CREATE TABLE u(b');
--! a bracket or quote in the columns is never closed
SELECT create_table('t', 'a INT; SELECT 1');
--! the columns go on past a ')' or ';'
SELECT create_table('t', 'a INT) WITHOUT ROWID --');
--! the columns go on past a ')' or ';'
SELECT create_table('t', 'a INT COMMENT ''open');
--! a bracket or quote in the columns is never closed
SELECT create_table('t', 'a ARRAY<INT, b INT');
--! a bracket or quote in the columns is never closed
SELECT create_table('t', 'a INT,');
--! create_table: a column is missing
SELECT create_table('t', '');
--! create_table: a column is missing
SELECT create_table('t', '[]');
--! a table needs a column
SELECT create_table('t', 'order INT');
--! cannot read the columns: near "order": syntax error
SELECT create_table('t', 'a INT, A TEXT');
--! duplicate column name: A
SELECT create_table('t', '"table" TEXT');
--! 'table' cannot name a column

-- What the loader would let pass is refused here.
SELECT create_table('t', '[{"name": "a", "type": "string", "pattern": "x+"}]');
--! unknown key 'pattern'
SELECT create_table('t', '[{"name": "a", "type": "text"}]');
--! create_table: unknown type 'text'
SELECT create_table('t', '["a"]');
--! a column is an object
SELECT create_table('t', '[{"name": "a", "type": "string", "generated": "{b}"}]');
--! the generated column 'a' cannot be computed
SELECT create_table('t', '[{"name": "a", "type": "link", "ref": "self", "ref_where": {"b": 1}}]');
--! the rule of a is malformed
SELECT create_table('t', '[{"name": "a", "type": "link", "ref_where": {"a": 1}}]');
--! in main.public.t, column 'a' needs a 'ref' for its ref_where
SELECT create_table('t', '[{"name": "a", "type": "link", "ref": "self", "inverse": "b"}]');
--! the inverse of column 'a'
SELECT create_table('t', group_concat('c' || value)) FROM generate_series(1, 1990);
--! at most 1990 columns

-- Names and options.
SELECT create_table('My Films', 'a');
--! 'My Films' cannot name a table
--! as in 'my_films'
SELECT create_table('../up', 'a');
--! '/up' cannot name a table
SELECT create_table('a.b.c.d', 'a');
--! 'a.b.c.d' has too many parts
SELECT create_table('system.public.t', 'a');
--! the catalog name 'system' is reserved
SELECT create_table('t', 'a', '{"colour": "red"}');
--! unknown option 'colour'
SELECT create_table('t', 'a', '{"history": "yes"}');
--! must be true, false or "default"
SELECT create_table('t', 'a', '{"filename": "{b}"}');
--! names 'b', which is not one of its columns
SELECT create_table('t', 'a', '{"filename": "a"}');
--! must name a column in braces
SELECT create_table('t', 'a', '{"filename": "../{a}"}');
--! the path '../{a}' may lead outside the vault
SELECT create_table('t', 'a', '{"folder": "../elsewhere"}');
--! the path '../elsewhere' may lead outside the vault
SELECT create_table('t', 'a', '{"folder": ".obsidian"}');
--! the path '.obsidian' is hidden
SELECT create_table('t', 'a', '{"folder": "."}');
--! cannot be the whole vault
SELECT create_table('t', 'a', '{"folder": "datanotes"}');
--! holds the database itself
SELECT name FROM fsdir('.') WHERE name != '.';
--. no rows

SELECT create_table('book', 'title', '{"folder": "Books", "exclude": ["Books/Quotes"]}');
SELECT create_table('book', 'title');
--! the table main.public.book already exists
SELECT create_table('t', 'a', '{"folder": "books"}');
--! have the same folder
SELECT create_table('t', 'a', '{"folder": "Books/Novels"}');
--! belongs to the table main.public.book
SELECT writefile('Inbox', 'a file');
SELECT create_table('t', 'a', '{"folder": "Inbox/new"}');
--! 'Inbox' is a file, not a folder
SELECT create_table('quote', 'a', '{"folder": "Books/Quotes"}') ->> 'ok';
--> 1

-- A new table does not take the notes that name another by its short name.
SELECT create_table('diary.classics.film', 'title');
SELECT writefile('M.md', '---' || char(10) || 'table: film' || char(10) || '---' || char(10));
SELECT create_table('film', 'title');
--! 'M.md' says 'table: film', which would no longer mean diary.classics.film
