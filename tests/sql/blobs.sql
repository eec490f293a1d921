-- A BLOB of text is that text, and any other is refused, wherever it is given.
SELECT create_table('t', 'name TEXT, data JSON');
INSERT INTO t(name, data, body)
VALUES (CAST('Fern' AS BLOB), CAST('[1]' AS BLOB), CAST('a' || char(9, 13, 10) || 'é' AS BLOB));
SELECT name, data, hex(body) FROM t;
--> Fern|[1]|61090D0AC3A9
INSERT INTO t(name) VALUES (x'616263001f');
--! a new row of t: name: the BLOB is not UTF-8 text or JSONB
UPDATE t SET data = x'61010203';
--! Fern.md': data: the BLOB is not UTF-8 text or JSONB
UPDATE t SET body = x'6101';
--! body: the BLOB is not UTF-8 text or JSONB
UPDATE t SET path = x'6102';
--! path: the BLOB is not UTF-8 text or JSONB
UPDATE list_notes SET body = x'6101';
--! body: the BLOB is not UTF-8 text or JSONB
SELECT datanotes_set_summary(x'6101');
--! an argument: the BLOB is not UTF-8 text or JSONB
SELECT * FROM check_table(x'6101');
--! an argument: the BLOB is not UTF-8 text or JSONB
SELECT name, data, version FROM t;
--> Fern|[1]|1
SELECT create_table('u', 'tags JSON DEFAULT x''0b''');
--! a note holds no BLOB
