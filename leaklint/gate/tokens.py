"""Tells comments from strings and code.

`tokenize` will not do: it gives up on broken code, where LK001 must still be suppressible, and it cuts
f-strings differently in each Python version, which would change a baseline's fingerprints.
"""

import re
from collections.abc import Iterator

_TOKEN = r"""(?sx)
    (?P<comment> \#[^\n]* )
  | (?i:[rbuft]{0,2}) (?P<string>
        (?P<triple> \"{3} | '{3} ) (?: \\. | (?!(?P=triple)) [^\\] )*+ (?P=triple)
      | " (?: \\. | [^"\\\n] )*+ "
      | ' (?: \\. | [^'\\\n] )*+ '
    )
  | (?P<number> (?: \d+\.?\d* | \.\d+ ) (?: [eE][-+]?\d+ )? (?!\w) )
  | (?P<word> \w+ )
  | (?P<symbol> \S )
"""


def tokens(code: str) -> Iterator[re.Match[str]]:
    """Each match's `lastgroup` is its kind: comment, string, number, word or symbol."""
    return re.finditer(_TOKEN, code)
