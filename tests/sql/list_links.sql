.nullvalue ~
SELECT writefile('Kale.md', ''), writefile('a.md', '---
see: "[[Kale#Pests|the pests]]"
notes: |
  first
  then [[Kale]]
---
![[Kale#Pests#Slugs]] [[#^block|here]] \![[Kale]]
[the *kale*](Kale.md#Two%20words) ![a plan](plan.svg)
<img src="plan.svg"> <a href="Kale.md">it</a>

| [[Kale\|in a cell]] |
|-|

[label]: Kale.md');
SELECT line, property, target, target_path, heading, alias, embed FROM list_links;
--> 2|see|Kale|Kale.md|Pests|the pests|0
--> 5|notes|Kale|Kale.md|~|~|0
--> 7|~|Kale|Kale.md|Pests#Slugs|~|1
--> 7|~||a.md|^block|here|0
--> 7|~|Kale|Kale.md|~|~|0
--> 8|~|Kale.md|Kale.md|Two words|the *kale*|0
--> 8|~|plan.svg|~|~|a plan|1
--> 9|~|plan.svg|~|~|~|1
--> 9|~|Kale.md|Kale.md|~|~|0
--> 11|~|Kale|Kale.md|~|in a cell|0
--> 14|~|Kale.md|Kale.md|~|~|0

-- The new columns are hidden, and a row is the same row with or without them.
SELECT * FROM list_links LIMIT 1;
--> a.md|see|Kale|Kale.md
SELECT count(*) FROM list_links a JOIN list_links b ON a.rowid = b.rowid AND a.target = b.target WHERE b.line;
--> 11

-- A link follows the files that it could name, though its own note has not changed.
SELECT writefile('plan.svg', '');
SELECT DISTINCT target_path FROM list_links WHERE embed AND target = 'plan.svg';
--> plan.svg

-- A card shows its file. A note that cannot be read has links, but no lines.
SELECT writefile('b.canvas', '{"nodes": [
{"type": "file", "file": "Kale.md"}]}');
SELECT writefile('latin.md', CAST('[[Kale|' || x'e9' || ']]' AS BLOB));
SELECT path, line, embed FROM list_links WHERE target_path = 'Kale.md' AND path > 'a.md';
--> b.canvas|2|1
--> latin.md|~|~
