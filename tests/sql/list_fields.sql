-- A property is a number only where that loses nothing, and a list gives a row for each item.
SELECT writefile('a.md', '---
Rating: 4
ratio: 4.0
big: 9007199254740993
code: 0052
quoted: "4"
draft: True
day: 2031-04-09
link: [[Kale]]
empty:
none: []
list:
  - 1
  - two
  - [3]
map: {a: 1}
broken: [
---');
SELECT line, key, quote(value) FROM list_fields WHERE source = 'properties';
--> 2|Rating|4
--> 3|ratio|4.0
--> 4|big|9007199254740993
--> 5|code|'0052'
--> 6|quoted|'4'
--> 7|draft|'true'
--> 8|day|'2031-04-09'
--> 9|link|'[[Kale]]'
--> 10|empty|NULL
--> 11|none|NULL
--> 13|list|1
--> 14|list|'two'
--> 15|list|'[3]'
--> 16|map|'{"a":1}'
SELECT key FROM list_fields WHERE value = 4;
--> Rating
--> ratio
SELECT key FROM list_fields WHERE value = CAST(4 AS INTEGER);
--> Rating
--> ratio
--> quoted
SELECT value FROM list_fields WHERE key = 'RATING';
--> 4

-- A field that is a whole line.
SELECT writefile('a.md', 'plain:: a:: b
**Bold Field**:: x
_leaning_:: x
> quoted::x
- item:: x
- [ ] task:: no

# Größe/2 🌱:: x
%% unseen:: x %%
a sentence, with:: no
[open:: no
line:: no [inner:: x]
`code:: no`

```
std::vector
```
<!-- no:: no -->');
SELECT line, source, key, value FROM list_fields;
--> 1|body|plain|a:: b
--> 2|body|Bold Field|x
--> 3|body|leaning|x
--> 4|body|quoted|x
--> 5|body|item|x
--> 8|body|Größe/2 🌱|x
--> 9|body|unseen|x
--> 12|body|inner|x
SELECT line FROM list_fields WHERE key = 'GRÖSSE/2 🌱';
--> 8

-- Fields in brackets.
SELECT writefile('a.md', '[a:: 1][b::2] and (c:: (nested) :]) [d:: [[A|b]]] [e:: x\]y] [f:: `]`] [g(h):: no] [:: no]
- [ ] task [due:: 2031-05-04]

| [cell:: 1] | no:: no |
|-|-|');
SELECT line, key, value FROM list_fields;
--> 1|a|1
--> 1|b|2
--> 1|c|(nested) :]
--> 1|d|[[A|b]]
--> 1|e|x\]y
--> 1|f|`]`
--> 2|due|2031-05-04
--> 4|cell|1

-- Values, and which commas make a list.
SELECT writefile('a.md', 'a:: -1.5
b:: 007
c:: "a \"quoted\" 5"
d::
e:: null
f:: 1, 2,3
g:: "x, y", [[A, B]], #tag, False
h:: 2031-04, 2031-04-09T10:00, 6hr 4min
i:: salt, pepper
j:: 1,500
k:: [[A]], and more');
SELECT key, group_concat(quote(value), ' ') FROM list_fields GROUP BY key;
--> a|-1.5
--> b|'007'
--> c|'a "quoted" 5'
--> d|NULL
--> e|NULL
--> f|1 2 3
--> g|'x, y' '[[A, B]]' '#tag' 'false'
--> h|'2031-04' '2031-04-09T10:00' '6hr 4min'
--> i|'salt, pepper'
--> j|'1,500'
--> k|'[[A]], and more'

-- Emphasis is no part of a key in brackets either.
SELECT writefile('a.md', '[**bold**:: 1] (_leaning_:: 2) [_id:: 3]');
SELECT group_concat(key, ' ') FROM list_fields;
--> bold leaning _id

-- An integer and a real that are equal sort as one.
SELECT writefile('a.md', 'k:: 4.0'), writefile('b.md', 'k:: 4'), writefile('c.md', 'k:: 4.0');
SELECT path, value FROM list_fields ORDER BY value, path;
--> a.md|4.0
--> b.md|4
--> c.md|4.0
