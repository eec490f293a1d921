"""What counts as a link, and that a rename changes its target and no other byte."""

import pytest

# `@` stands for the target: the note's name in a wikilink, and its URL in a Markdown link.
WIKILINKS = [
    "[[@]] ![[@|100]] [[@#Head|x]] [[@#^block]] [[ @ ]] [[@.md]]",
    "| a |\n|---|\n| [[@\\|alias]] |",
    "[[@|`code` [in] an alias]] [[[@]]] [[open [[@]]",
    "`unclosed [[@]]\n\n`",
    "```\ncode\n```\n[[@]]",
    "Text\r\n\r\n\t[[@]]\r\n<div>\r\n[[@]]\r\n</div>",
    "---\na: [[@]]\nb: [[@|x, y]] # c\nc:\n  - '[[@]]'\nd: [\"[[@#h]]\", x]\n---",
    "---\nbroken: a: b\nnested:\n  deep: |-\n    [[@]]\n---",
]
MARKDOWN = [
    '[a](@.md) ![](@.md "title") [b](@.md#head) [c [d] e]( @.md )',
    "[two\nlines](@.md) [![alt](https://example.com/i.png)](@.md)",
]
NO_LINKS = [
    "`[[Old]]` ``a ` [[Old]]`` `[a](Old.md)`",
    "```md\n[[Old]]\n```\n~~~\n[a](Old.md)\n~~~",
    "````\n```\n[[Old]]\n```\n````",
    "- item\n\n  ```\n  [[Old]]\n  ```\n> ```\n> [[Old]]\n> ```",
    "```\nnever closed\n\n[[Old]]",
    "\\[[Old]] [[Old\n]] [Old] (Old.md) a](Old.md) [[#Old]] [a](#Old)",
    "[a](https://example.com/Old.md) [b](mailto:Old.md) [c](//example.com/Old.md)",
    "---\na: see [[Old]]\nb: '[a](Old.md)'\n# [[Old]]\n---",
]


def rename(vault, text, name):
    vault.write("Old.md", "")
    vault.write("note.md", text)
    db = vault.connect()
    found = db.column("SELECT target_path FROM list_links")
    db.rows("UPDATE list_notes SET path = ? WHERE path = 'Old.md'", name + ".md")
    assert db.column("SELECT target_path FROM list_links") == [name + ".md"] * len(found)
    return found, vault.read("note.md")


@pytest.mark.parametrize("text", WIKILINKS + MARKDOWN + NO_LINKS)
def test_links_follow_a_rename_and_nothing_else_does(vault, text):
    target = "New%20%28é%29" if text in MARKDOWN else "New (é)"
    assert rename(vault, text.replace("@", "Old"), "New (é)") == (
        ["Old.md"] * text.count("@"),
        text.replace("@", target),
    )


def test_new_name_is_escaped_for_its_place(vault):
    before = "---\na: [[Old]]\nb: '[[Old]]'\n---\n[c](<Old.md>) [[Old]]\n"
    assert rename(vault, before, "It's 5%")[1] == (
        "---\na: \"[[It's 5%]]\"\nb: '[[It''s 5%]]'\n---\n[c](<It's 5%25.md>) [[It's 5%]]\n"
    )
