"""What the author's words claim about rows. They count only where the code gives no other evidence."""

import re
from enum import Enum
from functools import lru_cache


class Role(Enum):
    TRAINING = "training"
    VALIDATION = "validation"
    TEST = "test"


HELD_OUT = (Role.TEST, Role.VALIDATION)

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# "In-sample" is one word, and so is `X_ts`, since `ts` alone is a time series.
_GAP_IN_A_WORD = re.compile(r"(?i)(?<=\bin)[-_ ](?=sample)|(?<=\b[xy])_(?=ts\b)")
_CLAIMS = {
    Role.VALIDATION: re.compile(r"[xy]?(val|va|vl|vld|valid\w*|eval|cv|folds?|oof)(set|data|x|y)?"),
    Role.TEST: re.compile(r"(df|[xy])?(test\w*|tst|te|holdout|held\w*|unseen)|[xy]ts"),
    Role.TRAINING: re.compile(r"(df|[xy])?(train\w*|trn|tr|insample)"),
}


@lru_cache(maxsize=4096)
def roles_in(text: str) -> frozenset[Role]:
    words = [word.lower() for word in _WORDS.findall(_GAP_IN_A_WORD.sub("", text))]
    return frozenset(role for role, claim in _CLAIMS.items() if any(map(claim.fullmatch, words)))


@lru_cache(maxsize=4096)
def role_of(name: str) -> Role | None:
    """The one role that a name claims: `train_test` claims none."""
    roles = roles_in(name)
    return next(iter(roles)) if len(roles) == 1 else None


def names_development(name: str) -> bool:
    """`dev` is no test part, though it may be either of the others."""
    return any(word.lower() in ("dev", "xdev", "devset") for word in _WORDS.findall(name))


def names_features(name: str) -> bool:
    """Whether a name is like `X_train`, as the output of a split is."""
    return any(word.lower() in ("x", "xtrain", "trainx") for word in _WORDS.findall(name))
