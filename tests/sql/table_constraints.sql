SELECT create_table('film', 'title TEXT, minutes INT');
INSERT INTO film VALUES ('Nosferatu', 94), ('Napoleon', 330), ('Greed', 240), ('Unknown', NULL);

-- A rule that rows break is refused, listing them.
SELECT add_constraint('film', 'short', '{"minutes": {"lte": 180}}');
--! Greed.md
--! Napoleon.md
--! violates CHECK short: {"minutes":{"lte":180}}
SELECT add_constraint('film', 'short', '{"minutes": {"lte": 400}}') ->> 'commits';
--> [{"table":"main.public.film","version":2,"operation":"ADD CONSTRAINT"}]
SELECT name, type, definition FROM describe_table('film') WHERE kind = 'constraint';
--> short|check|{"minutes":{"lte":400}}
INSERT INTO film VALUES ('Out 1', 773);
--! violates CHECK short

-- A rule is compiled when it is added.
SELECT add_constraint('film', 'short', '{"minutes": 1}');
--! already has a CHECK named short
SELECT add_constraint('film', 'Too Long', '{"minutes": 1}');
--! 'Too Long' cannot name a CHECK
--! as in 'too_long'
SELECT add_constraint('film', 'c', '{"length": 1}');
--! unknown column 'length' in table 'film'
SELECT add_constraint('film', 'c', '{"minutes": {"under": 1}}');
--! unknown operator 'under' on column 'minutes'
SELECT add_constraint('film', 'c', '{}');
--! a CHECK is a JSON object with a condition

-- A step sees the earlier ones, and a savepoint takes a rule back.
BEGIN;
DELETE FROM film WHERE minutes > 180;
SAVEPOINT s;
SELECT add_constraint('film', 'shorter', '{"minutes": {"lte": 180}}');
INSERT INTO film VALUES ('Shoah', 200);
--! violates CHECK shorter
ROLLBACK TO s;
INSERT INTO film VALUES ('Shoah', 200);
COMMIT;

SELECT drop_constraint('film', 'shorter');
--! has no CHECK named 'shorter'; it has short
SELECT drop_constraint('film', 'short') ->> 'commits';
--> [{"table":"main.public.film","version":4,"operation":"DROP CONSTRAINT"}]
INSERT INTO film VALUES ('Out 1', 773);
SELECT instr(readfile('datanotes/metastore.yaml'), 'constraints');
--> 0
