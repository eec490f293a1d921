-- A table stays adopted whatever becomes of its columns, so dropping it moves no note.
INSERT INTO list_notes(path, properties)
VALUES ('Books/Emma.md', '{"year": 1815}'), ('Films/Faust.md', '{"year": 1926}');
SELECT adopt_rows('Books', 'book');
SELECT add_column('book', '{"name": "id", "type": "string", "identity": "uuid"}');
INSERT INTO book(name) VALUES ('Kim');
SELECT count(*) FROM list_fields WHERE key = 'table';
--> 0
SELECT adopt_rows('Films', 'film');
SELECT alter_column('film', 'name', '{"identity": null}');
SELECT count(*) FROM check_table('book');
--> 0
SELECT drop_table('book');
SELECT drop_table('film');
SELECT path FROM list_notes ORDER BY path;
--> Books/Emma.md
--> Books/Kim.md
--> Films/Faust.md
