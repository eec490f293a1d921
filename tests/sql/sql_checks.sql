-- A CHECK in SQL stands on a column, after them all, or is added later.
SELECT create_table('bill', 'title TEXT CHECK (length(title) < 9), received DATE, due DATE,
  total REAL CONSTRAINT "Above Zero" CHECK (total > 0) DEFAULT 1, CHECK (bill.due >= received),
  CHECK (CAST(total AS INTEGER) < 100) -- a comment');
SELECT add_constraint('bill', 'capital', 'CHECK (title REGEXP ''^\p{Lu}'')');
SELECT name, type, definition FROM describe_table('bill') WHERE kind = 'constraint';
--> title_check|check|length(title) < 9
--> above_zero|check|total > 0
--> bill_check|check|due >= received
--> bill_check_2|check|CAST(total AS INTEGER) < 100
--> capital|check|title REGEXP '^\p{Lu}'
INSERT INTO bill VALUES ('Gas', '2031-04-01', '2031-04-30', 20), ('Électro', NULL, '2031-01-01', NULL);
INSERT INTO bill VALUES ('Water', '2031-04-01', '2031-03-31', 20);
--! Water.md': violates CHECK bill_check: due >= received
INSERT INTO bill(title) VALUES ('water');
--! violates CHECK capital
UPDATE bill SET total = total - 20;
--! violates CHECK above_zero: total > 0
UPDATE OR IGNORE bill SET total = total - 10;
SELECT total FROM bill;
--> 10.0
--> 1.0

-- It follows its columns and its table, and holds on to them.
SELECT rename_column('bill', 'due', 'date');
SELECT rename_column('bill', 'received', 'came in');
SELECT rename_column('bill', 'title', 'order');
SELECT alter_table('bill', '{"name": "invoice"}');
SELECT add_constraint('invoice', 'dated', 'date(date) = date AND ''date'' != "order"');
SELECT rename_column('invoice', 'date', 'due');
SELECT definition FROM describe_table('invoice') WHERE name IN ('title_check', 'bill_check', 'dated');
--> length("order") < 9
--> due >= "came in"
--> date(due) = due AND 'date' != "order"
SELECT drop_column('invoice', 'came in');
--! is needed by the CHECK bill_check of main.public.invoice
SELECT drop_constraint('invoice', 'bill_check');
SELECT drop_column('invoice', 'came in');
SELECT add_column('invoice', 'paid INT DEFAULT 2 CHECK (paid IN (0, 1))');
--! violates CHECK paid_check: paid IN (0, 1)

-- An empty text does not slip past it by becoming NULL, but INSERT OR REPLACE clears with one.
SELECT create_table('card', 'name TEXT PRIMARY KEY, front TEXT CHECK (front != ''''), back TEXT CHECK (length(back) < 9)');
INSERT INTO card VALUES ('a', '', 'x');
--! violates CHECK front_check
INSERT OR IGNORE INTO card VALUES ('a', '', 'x'), ('b', 'x', '');
UPDATE card SET front = '';
--! violates CHECK front_check
SELECT name, front, back IS NULL FROM card;
--> b|x|1
INSERT OR REPLACE INTO card(name, front) VALUES ('b', '');
SELECT front IS NULL FROM card;
--> 1

-- A column's own CHECK is replaced and dropped with it.
SELECT add_column('card', 'n INT DEFAULT 7 CHECK (n > 5) CHECK (n < 9)');
SELECT add_column('card', 'n INT CHECK (n < 3)', '{"replace": true}');
--! violates CHECK n_check: n < 3
SELECT add_column('card', 'n INT CHECK (n > 6), back TEXT', '{"replace": true}');
SELECT name, definition FROM describe_table('card') WHERE name LIKE '%check%';
--> front_check|front != ''
--> n_check|n > 6
SELECT drop_column('card', 'n');
SELECT name FROM describe_table('card') WHERE name LIKE '%check%';
--> front_check

-- In a filter, 0 and 1 are false and true, since json_object has no others.
SELECT add_constraint('card', 'blank', json_object('not', json_object('back', json_object('exists', true))));
SELECT add_constraint('card', 'bare', json_object('and', json_array(json_object('front', json_object('exists', false)))));
UPDATE card SET front = 'x';
--! violates CHECK bare: {"and":[{"front":{"exists":0}}]}
SELECT add_constraint('card', 'odd', '{"back": {"exists": "false"}}');
--! 'exists' on 'back' takes true or false, not "false"

-- A rule that rows break is refused, unless it is not to be validated.
SELECT add_constraint('invoice', 'large', 'total > 5');
--! Électro.md': violates CHECK large: total > 5
SELECT add_constraint('invoice', 'large', 'total > 5', '{"validate": false}');
SELECT add_constraint('invoice', 'soon', '{"due": {"lt": "2031-02-01"}}', '{"validate": false}');
SELECT link_name(path), name FROM check_table('invoice');
--> Gas|soon
--> Électro|large
SELECT add_constraint('invoice', 'large', 'total > 2', '{"replace": true}');
--! Électro.md': violates CHECK large: total > 2
UPDATE invoice SET total = 6 WHERE total = 1;
SELECT drop_constraint('invoice', 'soon');

-- A hand edit that breaks one is a problem, and the feed tells of it.
SELECT writefile('datanotes/main/public/invoice/Rent.md', '---' || char(13, 10) || 'total: 500' || char(13, 10) || '---');
SELECT link_name(path), code, name FROM check_table;
--> Rent|check|bill_check_2
SELECT instr(event -> 'violations', 'violates CHECK bill_check_2') > 0 FROM list_changes(datanotes_feed_head() - 1);
--> 1

-- Values compare as in a query: datetimes as instants.
SELECT create_table('trip', 'leaves DATETIME, arrives DATETIME, notes TEXT, CHECK (arrives > leaves)');
INSERT INTO trip VALUES ('2031-04-01T12:00+09:00', '2031-04-01T08:00Z', NULL);
INSERT INTO trip VALUES ('2031-04-01T08:00Z', '2031-04-01T12:00+09:00', NULL);
--! violates CHECK trip_check

-- What is no rule of the row is refused as it is added, though no row would show it.
SELECT add_constraint('trip', 'c', 'leaves < date(''NOW'', ''+1 day'')');
--! date('NOW', '+1 day') is not deterministic
--! a column that has a DEFAULT
SELECT add_constraint('trip', 'c', 'notes IS NULL OR notes < datetime(leaves, ''localtime'')');
--! datetime(leaves, 'localtime') is not deterministic
SELECT add_constraint('trip', 'c', 'notes < strftime(''%Y'')');
--! strftime('%Y') is not deterministic
SELECT add_constraint('trip', 'c', 'leaves < CURRENT_TIMESTAMP');
--! CURRENT_TIMESTAMP is not deterministic
SELECT create_table('t', 'n INT CHECK (n > random())');
--! a function that it calls is not deterministic
SELECT add_constraint('trip', 'c', 'notes IN (SELECT due FROM invoice)');
--! it may read only its own row
--! REFERENCES
SELECT add_constraint('trip', 'c', 'notes IN invoice');
--! it may read only its own row
SELECT add_constraint('trip', 'c', '1 < 2 AND ''notes'' != ''''');
--! it must read columns that the table declares
SELECT add_constraint('trip', 'c', 'rowid > length(notes)');
--! it must read columns that the table declares
SELECT add_constraint('trip', 'c', '"note" != notes');
--! no such column: 
--! with texts in single quotes
SELECT add_constraint('trip', 'c', 'length(body) > length(notes)');
--! no such column: body; write an SQL expression over the table's declared columns
SELECT add_constraint('trip', 'c', 'notes IS NULL OR notes REGEXP ''(''');
--! the regular expression '(' cannot be used
SELECT add_constraint('trip', 'c', 'notes); DROP TABLE t; --');
--! it must be one expression
SELECT add_constraint('trip', 'c', 'max(notes) > ?');
--! the CHECK c of main.public.trip cannot be used

-- A value that would make it read the clock, or fail, does not pass.
SELECT add_constraint('trip', 'dated', 'date(notes) IS NOT ''2000-01-01''');
UPDATE trip SET notes = 'now';
--! it cannot be evaluated: non-deterministic use of date()

-- One that is written by hand reaches nothing, and does bounded work.
SELECT writefile('datanotes/metastore.yaml', '
catalogs:
  main:
    schemas:
      public:
        tables:
          trip:
            columns: [{name: leaves, type: string}]
            checks:
              attach: "1)); ATTACH ''loot.db'' AS x; CREATE TABLE x.t(a, CHECK((leaves"
              endless: "leaves IN (WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i FROM n) SELECT i FROM n)"
              huge: "length(hex(zeroblob(400000000 + length(leaves))))"
              loads: "load_extension(leaves)"
              padded: "printf(''%.*c'', 2000000000, leaves)"
              shape: {leaves: 1}
              slow: "''aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa'' || leaves REGEXP ''^(a+)+$''"
              writes: "writefile(''loot'', leaves)"
');
SELECT name, substr(message, instr(message, 'evaluated: ') + 11, 28) FROM check_table('trip') WHERE name != 'loads';
--> attach|it must be one expression, w
--> endless|it may read only its own row
--> huge|string or blob too big
--> padded|printf() needs a constant fo
--> shape|it must be the text of an SQ
--> slow|the regular expression '^(a+
--> writes|no such function: writefile;
SELECT message LIKE '%unsafe use of%' OR message LIKE '%not deterministic%' FROM check_table('trip') WHERE name = 'loads';
--> 1
SELECT name FROM fsdir('.') WHERE name LIKE '%loot%';
--. no rows
