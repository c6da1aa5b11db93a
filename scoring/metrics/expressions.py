"""Arithmetic on arrays, written as text. It is parsed and looked up in tables, and never run."""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from scoring.arrays import LARGEST
from scoring.wording import joined

MAX_CHARACTERS, MAX_TERMS = 500, 100

Term = Callable[[Mapping[str, Any]], Any]  # from the values of names to an array or a number

OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
# Each with its number of arguments, or None for two or more.
FUNCTIONS: dict[str, tuple[Callable[..., Any], int | None]] = {
    "abs": (np.abs, 1),
    "sqrt": (np.sqrt, 1),
    "exp": (np.exp, 1),
    "log": (np.log, 1),
    "log1p": (np.log1p, 1),
    "log10": (np.log10, 1),
    "min": (lambda *values: reduce(np.minimum, values), None),
    "max": (lambda *values: reduce(np.maximum, values), None),
    "where": (np.where, 3),
}
# As they are typed in R or pasted from a slide. Python would give ^ the wrong precedence.
SPELLINGS = str.maketrans({"^": "**", "−": "-", "×": "*", "·": "*", "≤": "<=", "≥": ">="})
QUOTING = "Put a column's name in backticks if it isn't a plain word, as in `floor area`"


@dataclass(frozen=True)
class Expression:
    names: tuple[str, ...]
    term: Term

    def evaluate(self, values: Mapping[str, Any]) -> Any:
        """Its value for these values of its names: NaN or infinite where it is undefined."""
        with np.errstate(all="ignore"):
            return self.term(values)


@lru_cache(maxsize=256)
def parse(text: str) -> Expression:
    """Raises ValueError with the rest of a sentence that starts with the formula's name."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"can have at most {MAX_CHARACTERS} characters")
    pieces = re.split("`([^`]+)`", text)
    prefix = "_" * (text.count("_") + 1)  # so that it starts no name of the formula's own
    quoted = {f"{prefix}{at}": name for at, name in enumerate(pieces[1::2])}
    pieces[::2] = [piece.translate(SPELLINGS) for piece in pieces[::2]]
    pieces[1::2] = quoted
    try:
        tree = ast.parse(" ".join(" ".join(pieces).split()), mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise ValueError(
            f"can't be read. Check its brackets, and write every product with *. {QUOTING}"
        ) from None
    if sum(isinstance(node, ast.expr) for node in ast.walk(tree)) > MAX_TERMS:
        raise ValueError(f"can have at most {MAX_TERMS} numbers, names and operations")
    names: dict[str, None] = {}

    def term(node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                if number > LARGEST:
                    raise ValueError("can't hold a number over 1e30")
                return lambda _: np.float64(number)
            case ast.Name(id=written):
                name = quoted.get(written, written)
                names[name] = None
                return lambda values: values[name]
        operation, operands = _operation(node)
        terms = [term(operand) for operand in operands]
        # As floats, so that comparisons can be added and subtracted.
        return lambda values: np.asarray(operation(*(each(values) for each in terms)), np.float64)

    whole = term(tree)
    return Expression(tuple(names), whole)


def _operation(node: ast.expr) -> tuple[Callable[..., Any], list[ast.expr]]:
    match node:
        case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
            return OPERATORS[type(op)], [operand]
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in OPERATORS:
            return OPERATORS[type(op)], [left, right]
        case ast.IfExp(test, body, otherwise):
            return np.where, [test, body, otherwise]
        case ast.Call(ast.Name(id=name), arguments, []) if name in FUNCTIONS:
            function, count = FUNCTIONS[name]
            if len(arguments) != (count or max(len(arguments), 2)):
                wanted = f"{count or '2 or more'} argument{'s' * (count != 1)}"
                raise ValueError(f"must give {name}() {wanted}, not {len(arguments)}")
            return function, arguments
    raise ValueError(
        f"can't hold “{ast.unparse(node)[:60]}”. It takes numbers, names, + - * / ^, comparisons "
        f"of two values, and the functions {joined(list(FUNCTIONS))}. {QUOTING}"
    )
