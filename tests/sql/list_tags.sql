-- What a tag is made of.
SELECT writefile('a.md', '#Moss #a/b-c_d #y1984 #3d #1984 #12.34 #3344: #moss, #fern.
#Maße #МОХ #苔 #🌱 #dash—after #a#b # none #
#e' || char(769) || 'te' || char(769, 160) || '#after-no-break-space');
SELECT line, group_concat(tag, ' ') FROM list_tags GROUP BY line;
--> 1|moss a/b-c_d y1984 3d moss fern
--> 2|maße мох 苔 🌱 dash a
--> 3|été after-no-break-space

-- It compares ignoring case and Unicode form, in every script.
SELECT tag FROM list_tags WHERE tag IN ('мОх', 'E' || char(769) || 'TÉ');
--> мох
--> été
SELECT count(*) FROM list_tags WHERE tag = 'MOSS';
--> 2
SELECT count(*) FROM list_tags WHERE tag = 'MOSS' COLLATE BINARY;
--> 0
SELECT tag FROM list_tags WHERE tag = 'a' OR tag LIKE 'a/%' ORDER BY tag;
--> a
--> a/b-c_d

-- Where one may stand.
SELECT writefile('a.md', '# Title #heading
word#no https://example.org/#no [[Note#no]] [[Note| #no]] [text](Note.md#no) \#no &#35;no
**#bold** ==#marked== %%#comment%% <span style="color: #fff"> #beside</span>
>#quoted
>#again

|#cell|
|-|

`a #no` $a #no$ <!-- #no -->

%%
#hidden
%%

```
#no
```

    #no

$$
#no
$$

<!--

#no
-->');
SELECT line, tag, source FROM list_tags;
--> 1|heading|body
--> 3|bold|body
--> 3|marked|body
--> 3|comment|body
--> 3|beside|body
--> 4|quoted|body
--> 5|again|body
--> 7|cell|body
--> 13|hidden|body

-- In the front matter, which comes first. Repeats stay.
SELECT writefile('a.md', '---
title: "#no"
Tags:
  - Moss
  - "#fern"
  -
  - "[[A link]]"
  - 2031
tag: one, two three
---
#moss');
SELECT line, tag, source FROM list_tags;
--> 4|moss|properties
--> 5|fern|properties
--> 8|2031|properties
--> 9|one|properties
--> 9|two|properties
--> 9|three|properties
--> 11|moss|body
SELECT writefile('a.md', '---
{"tags": ["json"]}
---');
SELECT writefile('b.md', '---
broken: [
tags: [sound]
---');
SELECT writefile('c.md', '---
tags: #comment
---');
SELECT path, line, tag FROM list_tags;
--> a.md|2|json
--> b.md|3|sound

-- Only notes have tags.
SELECT writefile('c.txt', '#no'), writefile('c (Conflicted copy phone 203101020304).md', '#no');
SELECT writefile('latin.md', x'236e6f20e9');
SELECT count(*) FROM list_tags WHERE tag = 'no';
--> 0
SELECT path FROM check_table() WHERE message LIKE '%not UTF-8%';
--> latin.md

-- Subqueries that take turns each read their own rows and revision.
CREATE TEMP TABLE before AS SELECT datanotes_revision() AS revision;
SELECT writefile('a.md', '#later #later');
SELECT path, (SELECT group_concat(tag) FROM list_tags WHERE path = n.path),
  (SELECT group_concat(tag) FROM list_tags(revision) WHERE +path = n.path)
FROM before, list_notes n WHERE path < 'c';
--> a.md|later,later|json
--> b.md|sound|sound
