"""The `${{ … }}` expressions of GitHub's workflows, which Gitea and Forgejo share.

A value that only a real run has is UNKNOWN, and so is whatever is made of one.
"""

import json
import math
import operator
import re
from collections.abc import Callable
from typing import Any

from swarm.config.document import Bare
from swarm.install.repo_template.jobs import SECRET, UNKNOWN

_LONGEST = 10_000  # characters, of an expression and of its value
_MOST_IN_A_VALUE = 100
_EMBEDDED = re.compile(r"\$\{\{((?:'[^']*'|[^'}$])*)\}\}")
_TOKEN = re.compile(
    r"'(?:[^']|'')*'|-?0x[\da-fA-F]+|-?\d[\d.]*(?:[eE][-+]?\d+)?|[\w-]+|&&|\|\||[=!<>]=|\S"
)
_WORDS = {"true": True, "false": False, "null": None}
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_LEVELS = (("||",), ("&&",), ("==", "!="), tuple(_ORDERS))  # the loosest first

Context = dict[str, Any]


class Open(dict[str, Any]):
    """A part of the context that has a value for every key."""

    def __init__(self, others: Any = UNKNOWN, /, **known: Any) -> None:
        super().__init__(known)
        self.others = others


def filled(value: Any, context: Context) -> str:
    text = text_of(value)
    if text.count("${{") > _MOST_IN_A_VALUE:
        return UNKNOWN
    return _EMBEDDED.sub(lambda found: text_of(_evaluated(found[1], context)), text)


def resolved(value: Any, context: Context) -> Any:
    """A setting with its types: a bare `true` is a switch, and one expression may give a list."""
    if isinstance(value, dict):
        return {key: resolved(each, context) for key, each in value.items()}
    if isinstance(value, list):
        return [resolved(each, context) for each in value]
    if isinstance(value, Bare) and value.lower() in _WORDS:
        return _WORDS[value.lower()]
    if not isinstance(value, str):
        return value
    whole = _EMBEDDED.fullmatch(value.strip())
    return _evaluated(whole[1], context) if whole else filled(value, context)


def surely_holds(condition: str, context: Context) -> bool:
    return holds(condition, context) and not _is_unknown(_evaluated(condition, context))


def holds(condition: Any, context: Context) -> bool:
    """What cannot be known counts as true: it mostly asks whether the change touches the code."""
    if condition is None:
        return True
    text = _EMBEDDED.sub(lambda found: f"({found[1]})", text_of(condition))
    value = _evaluated(text, context)
    return bool(value) and value != SECRET


def text_of(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else UNKNOWN if isinstance(value, dict | list) else str(value)


def _evaluated(expression: str, context: Context) -> Any:
    if len(expression) > _LONGEST:
        return UNKNOWN
    try:
        parser = _Parser(expression, context)
        value = parser.binary()
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        return UNKNOWN
    return UNKNOWN if parser.tokens or len(text_of(value)) > _LONGEST else value


class _Parser:
    def __init__(self, expression: str, context: Context) -> None:
        self.tokens: list[str] = _TOKEN.findall(expression)[::-1]
        self.context = context

    def take(self, *wanted: str) -> str:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in wanted else ""

    def up_to(self, bracket: str) -> Any:
        value = self.binary()
        if not self.take(bracket):
            raise ValueError(bracket)
        return value

    def binary(self, level: int = 0) -> Any:
        if level == len(_LEVELS):
            return self.operand()
        value = self.binary(level + 1)
        while sign := self.take(*_LEVELS[level]):
            value = _combined(sign, value, self.binary(level + 1))
        return value

    def operand(self) -> Any:
        if self.take("!"):
            value = self.operand()
            return UNKNOWN if _is_unknown(value) else not value or value == SECRET
        value = self.atom()
        while sign := self.take(".", "["):
            value = _member(value, self.tokens.pop() if sign == "." else text_of(self.up_to("]")))
        return value

    def atom(self) -> Any:
        token = self.tokens.pop()
        if token == "(":
            return self.up_to(")")
        if token.startswith("'"):
            return token[1:-1].replace("''", "'")
        if re.match(r"-?\d", token):
            return float.fromhex(token) if "x" in token else float(token)
        if not self.take("("):
            return _WORDS.get(token.lower(), self.context.get(token.lower(), UNKNOWN))
        arguments = []
        while not self.take(")"):
            arguments.append(self.binary())
            self.take(",")
        function = _FUNCTIONS.get(token.lower())
        if function is None or any(map(_is_unknown, arguments)):
            return UNKNOWN
        value = function(*arguments)
        return UNKNOWN if len(str(value)) > _LONGEST else value


def _is_unknown(value: Any) -> bool:
    return isinstance(value, str) and UNKNOWN in value


def _member(value: Any, key: str) -> Any:
    if isinstance(value, dict):
        found = (each for name, each in value.items() if name.lower() == key.lower())
        return next(found, value.others if isinstance(value, Open) else None)
    if isinstance(value, list):
        return value if key == "*" else value[int(key)] if key.isdigit() else None
    return UNKNOWN if _is_unknown(value) else None


def _combined(sign: str, left: Any, right: Any) -> Any:
    if sign == "&&":
        return left if not left or left == SECRET or (_is_unknown(left) and right) else right
    if sign == "||":
        return left if left and left != SECRET else right or left
    if _is_unknown(left) or _is_unknown(right):
        return UNKNOWN
    left, right = ("" if each == SECRET else each for each in (left, right))
    if isinstance(left, str) and isinstance(right, str):
        left, right = left.lower(), right.lower()
    else:
        left, right = _number(left), _number(right)
    return _ORDERS[sign](left, right) if sign in _ORDERS else (left == right) == (sign == "==")


def _number(value: Any) -> float:
    try:
        return float(value or 0)
    except (TypeError, ValueError):
        return math.nan


def _folded(value: Any) -> str:
    return text_of(value).lower()


def _contains(whole: Any, part: Any) -> bool:
    return _folded(part) in (map(_folded, whole) if isinstance(whole, list) else _folded(whole))


def _format(pattern: Any, *values: Any) -> str:
    def replaced(found: re.Match[str]) -> str:
        return text_of(values[int(found[1])]) if found[1] else found[0][0]

    return re.sub(r"\{\{|\}\}|\{(\d+)\}", replaced, text_of(pattern))


def _case(*arguments: Any) -> Any:
    pairs = zip(arguments[:-1:2], arguments[1::2], strict=True)
    return next((value for is_chosen, value in pairs if is_chosen), arguments[-1])


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "success": lambda: True,
    "always": lambda: True,
    "failure": lambda: False,
    "cancelled": lambda: False,
    "contains": _contains,
    "startswith": lambda whole, part: _folded(whole).startswith(_folded(part)),
    "endswith": lambda whole, part: _folded(whole).endswith(_folded(part)),
    "format": _format,
    "case": _case,
    "join": lambda items, between=",": text_of(between).join(
        map(text_of, items if isinstance(items, list) else [items])
    ),
    "fromjson": lambda text: json.loads(text_of(text), parse_float=str),
}
