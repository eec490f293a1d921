-- The times of history and the feed compare as instants, in whatever form the other side is written.
SELECT create_table('film', 'title TEXT');
INSERT INTO film VALUES ('Faust');
UPDATE film SET title = 'M';
CREATE TABLE moment AS SELECT datetime('now', '+1 minute') AS soon,
  strftime('%Y-%m-%dT%H:%M:%S+05:00', 'now', '+4 hours') AS hour_ago;

SELECT count(*) FROM describe_history('film'), moment WHERE timestamp BETWEEN hour_ago AND soon;
--> 3
SELECT count(*) FROM table_changes('film', 1), moment WHERE _commit_timestamp BETWEEN hour_ago AND soon;
--> 3
SELECT count(*) FROM list_migrations, moment WHERE executed_at BETWEEN hour_ago AND soon;
--> 3
SELECT count(*) FROM list_changes, moment WHERE kind = 'insert' AND at BETWEEN hour_ago AND soon;
--> 1
SELECT title FROM row_history('film'), moment WHERE valid_from BETWEEN hour_ago AND soon AND valid_to < soon;
--> Faust

-- Such a time still chooses a version, from either side of the comparison.
SELECT h.version, f.title FROM describe_history('film') h JOIN film f ON h.timestamp = f.timestamp;
--> 2|M
--> 1|Faust
SELECT h.version, f.title FROM describe_history('film') h JOIN film f ON f.timestamp = h.timestamp;
--> 2|M
--> 1|Faust
