.nullvalue ~
-- Every marker, and every character in the box.
SELECT writefile('a.md', '- [ ] open
* [x] done
+ [X] Done
1. [/] begun
1) [-] cancelled
- [✓]   spaced  
- [ ]
- [] no
- [xx] no
- [a](url) no
- no [ ] no

[ ] no');
SELECT line, '[' || status || ']', done, quote(text) FROM list_tasks;
--> 1|[ ]|0|'open'
--> 2|[x]|1|'done'
--> 3|[X]|1|'Done'
--> 4|[/]|0|'begun'
--> 5|[-]|~|'cancelled'
--> 6|[✓]|0|'spaced'
--> 7|[ ]|0|''
SELECT group_concat(line) FROM list_tasks WHERE NOT done;
--> 1,4,6,7

-- Nesting, quotes and the heading above.
SELECT writefile('a.md', '---
kind: list
---
- [ ] first
# Garden
- [ ] dig
  and rake
	- plain
		- [ ] deep
	- [ ] beside
' || char(8203) || '  - [ ] a continuation

## Shed
> [!todo]
> - [ ] quoted
>   > 1. [x] twice

-
  ```
  - [ ] no
  ```
  - [ ] after a fence
* * *
- - [ ] two marks');
SELECT line, text, heading, parent_line FROM list_tasks;
--> 4|first|~|~
--> 6|dig|Garden|~
--> 9|deep|Garden|8
--> 10|beside|Garden|6
--> 15|quoted|Shed|~
--> 16|twice|Shed|15
--> 22|after a fence|Shed|18
--> 24|two marks|Shed|24

-- What hides a task.
SELECT writefile('a.md', '```
- [ ] no
```

    - [ ] no

<!--
- [ ] no

- [ ] no
-->
$$
- [ ] no
$$

%%
- [ ] no
%%

50%% off

- [ ] yes %% an aside %%

%%
- [ ] no');
SELECT line, text FROM list_tasks;
--> 22|yes %% an aside %%

-- A fence that is indented as code opens nothing, and so hides nothing.
SELECT writefile('a.md', 'Run:
    ```
    make
    ```
- [ ] yes');
SELECT line, text FROM list_tasks;
--> 5|yes

-- Nor does the end of a fence that pasted code has pushed out of its item.
SELECT writefile('a.md', '- [ ] build
	```sh
	cd shed
make
	```
- [ ] test
	- [ ] deep
		```
	check
		```
	- [ ] beside
# After');
SELECT line, text, parent_line FROM list_tasks;
--> 1|build|~
--> 6|test|~
--> 7|deep|6
--> 11|beside|6
SELECT heading FROM list_headings;
--> After

-- Dates and priority, in each notation.
SELECT writefile('a.md', '- [ ] 📅 2031-05-04 ⏳ 2031-05-03 🛫 2031-05-02 ✅ 2031-05-05 ➕ 2031-05-01 ⏫ ^id
- [ ] 📆2031-05-04 before prose ⌛   2031-05-03 🔺
- [ ] 🗓' || char(65039) || ' 2031-05-04 🔽 🔁 every day
- [ ] [due:: 2031-05-04] (Scheduled:: [[2031-05-03]]) [start::2031-05-02T09:00] [priority:: Medium]
- [ ] [completion:: 2031-05-05] ⏬
- [ ] 📅 2031-02-30 [start:: soon] [priority:: 1] `⏳ 2031-05-03` ❌ 2031-05-06
- [ ] due:: 2031-05-04');
SELECT line, due, scheduled, start, completion, priority FROM list_tasks;
--> 1|2031-05-04|2031-05-03|2031-05-02|2031-05-05|high
--> 2|2031-05-04|2031-05-03|~|~|highest
--> 3|2031-05-04|~|~|~|low
--> 4|2031-05-04|2031-05-03|2031-05-02|~|medium
--> 5|~|~|~|2031-05-05|lowest
--> 6|~|~|~|~|~
--> 7|~|~|~|~|~
SELECT priority FROM list_tasks WHERE priority >= 'medium' ORDER BY priority DESC;
--> highest
--> high
--> medium
SELECT min(priority), max(priority) FROM list_tasks;
--> lowest|highest

SELECT writefile('a.md', '- [ ] [due:: [[Diary/2031-05-04|then]]] [**start**:: 2031-05-02]');
SELECT due, start FROM list_tasks;
--> 2031-05-04|2031-05-02

-- Its tags are those of its line.
SELECT writefile('a.md', '- [ ] #Shop for #seeds at the #shop `#no`
  #next-line
- [ ] none');
SELECT tags FROM list_tasks;
--> ["shop","seeds"]
--> ~
