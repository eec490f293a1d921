-- A table's size over time.
-- Run it in an empty folder:  DATANOTES_VAULT=. sqlite3 -cmd '.load datanotes' < size_over_time.sql
-- A line that starts with "-->" is what the statement above it gives.

SELECT create_table('task', 'title TEXT NOT NULL, done BOOLEAN DEFAULT false') ->> 'ok';
--> 1
INSERT INTO task(title) VALUES ('Sand'), ('Prime'), ('Paint');
UPDATE task SET done = true WHERE title = 'Sand';
INSERT INTO task(title) VALUES ('Varnish');
DELETE FROM task WHERE done;

-- From the counts that each version keeps, without reading a row. Counting back from today's size
-- stays right after a vacuum.
SELECT version,
       (SELECT count(*) FROM task) - coalesce(sum(
         (operation_metrics ->> 'num_inserted_rows') - (operation_metrics ->> 'num_deleted_rows')
       ) OVER (ORDER BY version ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING), 0) AS size
FROM describe_history('task') ORDER BY version;
--> 0|0
--> 1|3
--> 2|3
--> 3|4
--> 4|3

-- For any other measure, read the versions themselves: here, a burn-down.
SELECT version, sum(NOT done) AS open, printf('%.*c', sum(NOT done), '#') AS bar
FROM task WHERE version >= 0 GROUP BY version;
--> 1|3|###
--> 2|2|##
--> 3|3|###
--> 4|3|###
