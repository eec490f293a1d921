SELECT writefile('a.md', '---
# a comment
---
# One
text
## 1. Two with **[[markup]]** ##
more
###### C#
####### no
#no
#

Under
lined
=====
## Last');
SELECT line, level, heading FROM list_headings;
--> 4|1|One
--> 6|2|1. Two with **[[markup]]**
--> 8|6|C#
--> 13|1|Under lined
--> 16|2|Last

-- A section runs to the next heading of its level or above.
SELECT replace(section, char(10), '/') FROM list_headings;
--> text/## 1. Two with **[[markup]]** ##/more/###### C#/####### no/#no/#//
--> more/###### C#/####### no/#no/#//
--> ####### no/#no/#//
--> ## Last
-->
SELECT * FROM list_headings WHERE section LIKE 'more%';
--> a.md|6|2|1. Two with **[[markup]]**

SELECT writefile('a.md', '> # Quoted
- ## Listed

```
# no
```
<h1>no</h1>

<!--

# no
-->
$$
no
=
$$

%%
# no
%%
### %% an aside %% yes');
SELECT line, heading FROM list_headings;
--> 1|Quoted
--> 2|Listed
--> 21|%% an aside %% yes

-- A bullet that is still empty makes no heading of the line above.
SELECT writefile('a.md', replace('# Day
Notes:
-_
- [ ] dig
	-_
		- [ ] deep

> [!tip] Tips
> -_', '_', ' '));
SELECT heading FROM list_headings;
--> Day
SELECT text, heading, ifnull(parent_line, 0) FROM list_tasks;
--> dig|Day|0
--> deep|Day|5
