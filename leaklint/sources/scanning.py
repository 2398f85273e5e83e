"""Finds strings, comments and the ends of statements, in text that may not be valid Python."""

import re
from collections.abc import Iterator

_QUOTES = ('"""', "'''", '"', "'")
_AFTER_F = r"(?:(?<=\b[fFtT])|(?<=\b[fFtT][rR])|(?<=\b[rR][fFtT]))"

# An unclosed string ends with its line or, if triple-quoted, with the text.
STRING = (
    r'"""(?:[^"\\]++|\\.?|"(?!""))*+(?:""")?|"(?:[^"\\\n]++|\\.?)*+"?|'
    r"'''(?:[^'\\]++|\\.?|'(?!''))*+(?:''')?|'(?:[^'\\\n]++|\\.?)*+'?"
)
STRING_OR_COMMENT = re.compile(rf"{STRING}|#[^\n]*+", re.DOTALL)

_TOKEN = re.compile(
    rf"""(?=["'#\\()\[\]{{}}:\n])(?:{_AFTER_F}(?P<f>{"|".join(_QUOTES)})|{STRING}|#[^\n]*+|\\\n|.)""",
    re.DOTALL,
)
_FORMAT_SPEC = ":"
_FORMATTED_TEXT = {
    quote: rf"(?:[^{{\\{quote[0]}{newline}]++|\{{\{{|\\[^{{]?|(?!{quote}){quote[0]})*+"
    for quote, newline in zip(_QUOTES, ("", "", r"\n", r"\n"), strict=True)
} | {_FORMAT_SPEC: r"[^{}\n]*+"}


def _simple_line() -> re.Pattern[str]:
    """Most statements have shallow brackets and short strings, and one match finds their end."""
    string = r"""(?<![fFtTrR])(?:"(?!"")[^"\\\n]*+"|'(?!'')[^'\\\n]*+')"""
    inside = "(?!)"
    for _ in range(3):
        inside = rf"""[(\[{{](?:[^"'#()\[\]{{}}]++|{string}|{inside})*+[)\]}}]"""
    return re.compile(rf"""(?:[^"'#\\()\[\]{{}}\n]++|{string}|{inside})*+(?:#[^\n]*+)?(?=\n|\Z)""")


_SIMPLE_LINE = _simple_line()
_BLANK_LINES = re.compile(r"(?:[ \t\f]*+(?:#[^\n]*+)?(?:\n|\Z))*+")


def tokens(text: str, position: int) -> Iterator[tuple[int, int, int]]:
    """The start, end and following depth of each string, comment and bracket of one statement.

    The last token is the empty one at the statement's end. F-strings nest, as they do since Python 3.12.
    """
    opened: list[str] = []
    while True:
        start = position
        if opened and opened[-1] in _FORMATTED_TEXT:
            position = _past_formatted_text(text, position, opened)
        elif (match := _TOKEN.search(text, position)) is None:
            yield len(text), len(text), 0
            return
        else:
            (start, position), token = match.span(), match[0]
            if match["f"] or token in "([{":
                opened.append(token)
            elif token in ")]}":
                del opened[-1:]
            elif token == ":" and len(opened) > 1 and opened[-2] in _FORMATTED_TEXT:
                opened[-1] = _FORMAT_SPEC
            elif token == "\n" and not opened:
                yield start, start, 0
                return
        yield start, position, len(opened)


def _past_formatted_text(text: str, position: int, opened: list[str]) -> int:
    """Skip the literal text of an f-string, and then enter a field or leave."""
    literal = re.compile(_FORMATTED_TEXT[opened[-1]]).match(text, position)
    position = literal.end() if literal else position
    if text.startswith("{", position):
        opened.append("{")
        return position + 1
    closer = opened.pop().replace(_FORMAT_SPEC, "}")
    return position + len(closer) if text.startswith(closer, position) else position


def statement_end(text: str, start: int) -> int:
    """The offset of the line end that closes the logical line at `start`."""
    if simple := _SIMPLE_LINE.match(text, start):
        return simple.end()
    return max(end for _, end, _ in tokens(text, start))


def statements(text: str) -> Iterator[tuple[int, int]]:
    """The span of each logical line that holds code, indentation included."""
    position = 0
    while (blank := _BLANK_LINES.match(text, position)) and (start := blank.end()) < len(text):
        position = statement_end(text, start)
        yield start, position


def masked(text: str) -> str:
    """`text` with its strings and comments blotted out, at the same offsets."""
    return STRING_OR_COMMENT.sub(lambda match: match[0][0] * len(match[0]), text)
