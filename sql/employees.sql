-- Time travel on a table of fictional employees: a raise, an audit, and one salary through time.
-- Run it in an empty folder:  DATANOTES_VAULT=. sqlite3 -cmd '.load datanotes' < employees.sql
-- A line that starts with "-->" is what the statement above it gives.

SELECT create_table('employees', '
  employee_id INT    COMMENT ''Staff number'',
  name        STRING COMMENT ''Full name'',
  department  STRING,
  salary      DOUBLE COMMENT ''Per year'',
  status      STRING',
  '{"replace": true, "description": "Staff records"}') ->> 'ok';
--> 1

-- Version 1: the staff.
INSERT INTO employees VALUES
  (1, 'Alice Nguyen',  'Engineering', 95000, 'active'),
  (2, 'Bob Patel',     'Engineering', 88000, 'active'),
  (3, 'Carol Santos',  'Engineering', 92000, 'active'),
  (4, 'David Kim',     'Engineering', 78000, 'active'),
  (5, 'Eva Müller',    'Marketing',   72000, 'active'),
  (6, 'Frank Osei',    'Marketing',   68000, 'active'),
  (7, 'Grace Lin',     'Marketing',   74000, 'active'),
  (8, 'Hiro Yamamoto', 'Marketing',   69000, 'active');
-- Version 2: a raise of 10% for engineers.
UPDATE employees SET salary = round(salary * 1.10, 2) WHERE department = 'Engineering';
-- Version 3: someone joins.
INSERT INTO employees VALUES (9, 'Ingrid Larsson', 'Engineering', 85000, 'active');
-- Version 4: someone leaves.
UPDATE employees SET status = 'terminated' WHERE employee_id = 6;

-- What happened, and to how many rows?
SELECT version, operation, operation_metrics ->> 'num_inserted_rows' AS inserted,
       operation_metrics ->> 'num_updated_rows' AS updated
FROM describe_history('employees');
--> 4|UPDATE|0|1
--> 3|WRITE|1|0
--> 2|UPDATE|0|4
--> 1|WRITE|8|0
--> 0|CREATE OR REPLACE TABLE|0|0

-- Which statement made version 2?
SELECT operation_parameters ->> 'statement' FROM describe_history('employees') WHERE version = 2;
--> UPDATE employees SET salary = round(salary * 1.10, 2) WHERE department = 'Engineering';

-- The audit: which engineers earned over 80,000 before the raise, and what did they earn after it?
SELECT before.name, before.salary, after.salary
FROM employees(1) AS before JOIN employees(2) AS after USING (employee_id)
WHERE before.department = 'Engineering' AND before.salary > 80000
ORDER BY before.salary DESC;
--> Alice Nguyen|95000.0|104500.0
--> Carol Santos|92000.0|101200.0
--> Bob Patel|88000.0|96800.0

-- The payroll a millisecond before the raise.
SELECT count(*), sum(salary) FROM employees
WHERE timestamp = (SELECT strftime('%Y-%m-%d %H:%M:%f', timestamp, '-0.001 seconds')
                   FROM describe_history('employees') WHERE version = 2);
--> 8|636000.0

-- One salary through time: at every version,
SELECT version, salary FROM employees WHERE version >= 1 AND employee_id = 1;
--> 1|95000.0
--> 2|104500.0
--> 3|104500.0
--> 4|104500.0
-- or only where the row changed.
SELECT salary, from_version, to_version FROM row_history('employees') WHERE employee_id = 1;
--> 95000.0|1|2
--> 104500.0|2|

-- Today.
SELECT status, count(*) FROM employees GROUP BY status;
--> active|8
--> terminated|1

-- CREATE OR REPLACE: the table starts empty again, and its history goes on.
SELECT create_table('employees', 'employee_id INT, name STRING', '{"replace": true}') ->> 'commits';
--> [{"table":"main.public.employees","version":5,"operation":"CREATE OR REPLACE TABLE"}]
SELECT (SELECT count(*) FROM employees), (SELECT count(*) FROM employees(4));
--> 0|9
