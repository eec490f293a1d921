-- No event follows these webhooks, so nothing is ever sent.
SELECT create_table('film', 'title TEXT NOT NULL, status TEXT, rating INT');
SELECT create_webhook('http://127.0.0.1:1/', '{"dry_run": true}') ->> 'status';
--> ok
SELECT * FROM list_webhooks;
--. no rows

-- They join a transaction.
BEGIN;
SELECT create_webhook('http://127.0.0.1:1/a', '{"tables": ["film"], "where": {"status": "new", "rating": 4}}');
SAVEPOINT second;
SELECT create_webhook('http://127.0.0.1:1/b');
SELECT create_webhook('http://127.0.0.1:1/b');
--! already has this URL and these filters
SELECT count(*) FROM list_webhooks;
--> 2
ROLLBACK TO second;
COMMIT;
SELECT url, tables, kinds, "where", enabled, cursor, failures, status, last_error FROM list_webhooks;
--> http://127.0.0.1:1/a|["film"]||{"status":"new","rating":4}|1|1|0|ok|
BEGIN;
SELECT delete_webhook(id) FROM list_webhooks;
--> {"deleted":true}
SELECT * FROM list_webhooks;
--. no rows
ROLLBACK;

-- The same URL and filters are refused, however they are spelled.
SELECT create_webhook('HTTP://127.0.0.1:1/a', '{"where": {"rating": 4, "status": "new"}, "tables": "main.public.film"}');
--! already has this URL and these filters
SELECT create_webhook('http://127.0.0.1:1/a', '{"tables": ["film"]}') ->> 'cursor';
--> 1

SELECT create_webhook('file:///dev/null');
--! must start with http:// or https://
SELECT create_webhook('127.0.0.1:1/a');
--! must start with http:// or https://
SELECT create_webhook('http://');
--! the URL is malformed
SELECT create_webhook('http://127.0.0.1:1/a' || char(13, 10) || 'X-Other: 1');
--! the URL is malformed
SELECT create_webhook('http://127.0.0.1:1/a' || char(0) || 'b');
--! the URL is malformed (it has a space
SELECT create_webhook('http://127.0.0.1:1/c', '{"since": 2}');
--! the feed has no position 2
SELECT create_webhook('http://127.0.0.1:1/c', '{"where": {"colour": "red"}}');
--! unknown column 'colour' in table 'film'
SELECT create_webhook('http://127.0.0.1:1/c', '{"wait_ms": 1}');
--! unknown option 'wait_ms'
SELECT delete_webhook('wh_000000000000');
--! there is no webhook wh_000000000000

SELECT delete_webhook(id) FROM list_webhooks;
--> {"deleted":true}
--> {"deleted":true}
SELECT count(*), datanotes_feed_head() FROM list_webhooks;
--> 0|1
