"""Markdown and DOT, as real parsers read them."""

import json
import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from leaklint.reports import dot, mermaid, render

from .samples import note, saying

MARKUP = [
    "<img src=x> <!-- &amp;",
    "![a](b) [c](d) [e]",
    "**a** __b__ ~~c~~ $d$ | e",
    "a ` <b>",
    "`` <b> ` <i> ``` <u>",
    "````",
    "\\`<b>`",
    '"]; a --> b %% #quot; \\N \\',
]


def parse(text, folder, audit=False):
    return (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .parse(render("markdown", saying(text, folder, audit)))
    )


def structure(tokens):
    """Everything but text and inline code."""
    flat = [part for token in tokens for part in (token, *(token.children or ()))]
    return [(token.type, token.info) for token in flat if token.type not in ("text", "code_inline")]


def inline_code(token):
    return [child.content for child in token.children if child.type == "code_inline"]


@pytest.mark.parametrize("text", MARKUP)
def test_the_authors_text_adds_no_markdown(text, tmp_path):
    tokens = parse(text, tmp_path)
    assert structure(tokens) == structure(parse("plain", tmp_path))
    _, heading, message, *_ = (token for token in tokens if token.type == "inline")
    assert inline_code(heading) == [f"{text}.py:1:1"]
    shown = "".join(child.content for child in message.children)
    assert shown.replace("`", "") == f"Warning: {text}".replace("`", "")
    assert [token.content for token in tokens if token.info == "python"] == [f"{text}\n"]


@pytest.mark.parametrize("text", [*MARKUP, "a | `b|c` \\| `d\\|e` \\\\|", "# a", "1. a", "---"])
def test_the_authors_text_adds_no_markdown_to_an_audit(text, tmp_path):
    tokens = parse(text, tmp_path, audit=True)
    assert structure(tokens) == structure(parse("plain", tmp_path, audit=True))
    cells = [tokens[index + 1] for index, token in enumerate(tokens) if token.type == "td_open"]
    assert inline_code(cells[5]) == [f"{text}.py:1:1"]
    place, code, message = cells[-3:]
    assert (inline_code(place), inline_code(code)) == ([f"{text}.ipynb:cell 1:1:1"], [f"fit({text})"])
    assert "".join(child.content for child in message.children).replace("`", "") == text.replace("`", "")


def test_mentions_and_addresses_are_set_as_code(tmp_path):
    words = ["@team", "#12", "https://example.com", "www.example.com"]
    _, _, message, *_ = (token for token in parse(" and ".join(words), tmp_path) if token.type == "inline")
    assert inline_code(message) == words


@pytest.mark.parametrize("text", [text for text in MARKUP if "`" not in text])
def test_mermaid_labels_spell_markup_as_entities(text, tmp_path):
    _, node, *_ = mermaid.flowchart([note(tmp_path / "a.py", "fit", "fit", text)])
    label = re.fullmatch(r' +step1\["<b>a.py#58;1#58;1</b><br>((?:[a-zA-Z ]|#\d+;)+)"\]', node)[1]
    assert re.sub(r"#(\d+);", lambda match: chr(int(match[1])), label) == text


def test_mermaid_sees_no_maths_line_breaks_or_icons(tmp_path):
    _, node, *_ = mermaid.flowchart([note(tmp_path / "a.py", "fit", "fit", "$$a\\n fa:fa-a")])
    assert node.endswith('<br>#36;#8288;#36;a#92;#8288;n fa#58;#8288;fa#45;a"]')


def test_dot(report, snapshot):
    load = note(report.cwd / "churn.py", "X, y = load()", "load()", "reads `X`")
    nodes = [(load, False), *((step, True) for step in report.findings[1].trace)]
    snapshot("dot.txt", dot.render(nodes, [(0, 1, False), (1, 2, True), (2, 3, True)], report.cwd))


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_draws_the_authors_text_as_written(tmp_path):
    texts = {text: text for text in MARKUP} | {"\x1b\udcff": r"\x1b\udcff", "x" * 20_000: "x" * 80 + "..."}
    nodes = [(note(tmp_path / "a.py", text, text, text), True) for text in texts]
    source = dot.render(nodes, [(0, 1, True), (1, 2, False)], tmp_path)
    drawn = json.loads(subprocess.check_output(["dot", "-Tjson"], input=source.encode()))
    labels = [[step["text"] for step in node["_ldraw_"] if step["op"] == "T"] for node in drawn["objects"]]
    assert labels == [[shown, shown, "a.py:1:1"] for shown in texts.values()]
    assert [edge.get("color") for edge in drawn["edges"]] == ["#cf222e", None]
