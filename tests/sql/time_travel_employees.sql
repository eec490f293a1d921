-- Five steps on a table of employees are versions 0 to 4, and each reads as it was.
SELECT create_table('workspace.default.employees', '
  employee_id INT COMMENT ''Staff number'', name STRING COMMENT ''Full name'', department STRING,
  salary DOUBLE, status STRING', '{"description": "Who works here"}');
INSERT INTO employees VALUES
  (1, 'Alice Nguyen', 'Engineering', 95000.00, 'active'), (2, 'Bob Patel', 'Engineering', 88000.00, 'active'),
  (3, 'Carol Santos', 'Engineering', 92000.00, 'active'), (4, 'David Kim', 'Engineering', 78000.00, 'active'),
  (5, 'Eva Müller', 'Marketing', 72000.00, 'active'), (6, 'Frank Osei', 'Marketing', 68000.00, 'active'),
  (7, 'Grace Lin', 'Marketing', 74000.00, 'active'), (8, 'Hiro Yamamoto', 'Marketing', 69000.00, 'active');
UPDATE employees SET salary = ROUND(salary * 1.10, 2) WHERE department = 'Engineering';
INSERT INTO employees VALUES (9, 'Ingrid Larsson', 'Engineering', 85000.00, 'active');
UPDATE employees SET status = 'terminated' WHERE employee_id = 6;

SELECT version, operation, operation_metrics ->> 'num_added_files', operation_metrics ->> 'num_removed_files',
       operation_metrics ->> 'num_updated_rows', operation_parameters ->> 'statement' LIKE '%department = ''Engineering''%'
FROM describe_history('employees');
--> 4|UPDATE|1|1|1|0
--> 3|WRITE|1|0|0|0
--> 2|UPDATE|4|4|4|1
--> 1|WRITE|8|0|0|0
--> 0|CREATE TABLE|0|0|0|0
SELECT count(*), sum(status = 'terminated') FROM employees;
--> 9|1
SELECT employee_id, name, department, salary, status FROM employees WHERE version = 1 ORDER BY department, employee_id;
--> 1|Alice Nguyen|Engineering|95000.0|active
--> 2|Bob Patel|Engineering|88000.0|active
--> 3|Carol Santos|Engineering|92000.0|active
--> 4|David Kim|Engineering|78000.0|active
--> 5|Eva Müller|Marketing|72000.0|active
--> 6|Frank Osei|Marketing|68000.0|active
--> 7|Grace Lin|Marketing|74000.0|active
--> 8|Hiro Yamamoto|Marketing|69000.0|active
SELECT group_concat(salary, ' ') FROM (SELECT salary FROM employees WHERE version = 2 ORDER BY department, employee_id);
--> 104500.0 96800.0 101200.0 85800.0 72000.0 68000.0 74000.0 69000.0
-- Any time from a version until the next one means that version.
SELECT h.version, count(*), sum(salary) FROM describe_history('employees') h
JOIN employees e ON e.timestamp = replace(h.timestamp, 'Z', '+00:00') GROUP BY h.version;
--> 1|8|636000.0
--> 2|8|671300.0
--> 3|9|756300.0
--> 4|9|756300.0
SELECT employee_id, name, salary, ROUND(salary * 1.10, 2) FROM employees
WHERE version = 1 AND department = 'Engineering' AND salary > 80000 ORDER BY salary DESC;
--> 1|Alice Nguyen|95000.0|104500.0
--> 3|Carol Santos|92000.0|101200.0
--> 2|Bob Patel|88000.0|96800.0

-- A vacuum ends the reach of time travel.
SELECT vacuum_table('employees', 2) ->> 'deleted';
--> 2
SELECT count(*) FROM employees WHERE version = 1;
--! it has versions 2 to 4
SELECT count(*), sum(salary) FROM employees WHERE version = 2;
--> 8|671300.0
