"""Operators on process data: exact, bounded, and strict about types."""

import ast
import operator
from collections.abc import Callable, Mapping
from decimal import Context, Decimal, InvalidOperation, Overflow
from typing import TypeAlias

from bpm.kernel.expressions.causes import Cause, Missing
from bpm.kernel.values import MAX_DIGITS, Json, same
from bpm.kernel.wording import describe

Number: TypeAlias = int | Decimal
Binary: TypeAlias = Callable[[Json, Json], Json]

NUMBERS = (int, Decimal)
"""Compared with `type(value)`, since a boolean is an instance of int."""
EXACT = Context(prec=MAX_DIGITS, traps=[InvalidOperation, Overflow])
OUT_OF_RANGE = f"a number is too large or too small: the limit is {MAX_DIGITS} digits."

_RECURRING = Context(prec=28, traps=[InvalidOperation, Overflow])
_MAX_INTEGER = 10**MAX_DIGITS


def bounded(number: Number) -> Number:
    if isinstance(number, int):
        if -_MAX_INTEGER < number < _MAX_INTEGER:
            return number
    elif not number:
        return number.copy_abs() if -MAX_DIGITS < number.adjusted() <= 0 else 0
    elif -MAX_DIGITS < number.adjusted() < MAX_DIGITS:
        return number
    raise Cause(OUT_OF_RANGE)


def plain(number: Decimal) -> Number:
    """Give 1000 for 1E+3, which would otherwise be stored and shown so."""
    checked = bounded(number)
    return int(checked) if number.same_quantum(number.to_integral_value(context=EXACT)) else checked


def numeric(value: Json) -> Number:
    if type(value) not in NUMBERS:
        mend = " Convert it with number()." if isinstance(value, str) else ""
        raise Cause(f"a number is needed, not {describe(value)}.{mend}")
    number: Number = value
    return number


def whole(value: Json) -> int:
    if numeric(value) != int(value):
        raise Cause("a whole number is needed, not a fraction.")
    return int(value)


def truth(value: Json) -> bool:
    if isinstance(value, bool):
        return value
    raise Cause(f"true or false is needed, not {describe(value)}. Compare it with something.")


def add(left: Json, right: Json) -> Json:
    if type(left) is int is type(right):
        return bounded(left + right)
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return bounded(EXACT.add(left, right))
    if type(left) is type(right) and isinstance(left, str | list):
        return left + right
    mend = " Convert one with str() or number()." if str in (type(left), type(right)) else ""
    raise Cause(f"{describe(left)} and {describe(right)} cannot be added.{mend}")


def _arithmetic(on_integers: Binary, on_decimals: Binary) -> Binary:
    def calculate(left: Json, right: Json) -> Number:
        if type(left) is int is type(right):
            return bounded(on_integers(left, right))
        return bounded(on_decimals(numeric(left), numeric(right)))

    return calculate


subtract = _arithmetic(operator.sub, EXACT.subtract)
multiply = _arithmetic(operator.mul, EXACT.multiply)


def _divisor(value: Json) -> Number:
    if numeric(value) == 0:
        raise Cause("division by zero.")
    return numeric(value)


def divide(left: Json, right: Json) -> Number:
    quotient = EXACT.divide(numeric(left), _divisor(right))
    if len(quotient.as_tuple().digits) == MAX_DIGITS:
        quotient = _RECURRING.plus(quotient)
    return plain(quotient)


def floor_divide(left: Json, right: Json) -> int:
    # Decimal's own // rounds towards zero, and -7 // 2 must equal -7.0 // 2.
    top, top_scale = numeric(left).as_integer_ratio()
    bottom, bottom_scale = _divisor(right).as_integer_ratio()
    return int(bounded(top * bottom_scale // (bottom * top_scale)))


def _remainder(left: Json, right: Json) -> Json:
    return subtract(left, multiply(right, floor_divide(left, right)))


def _power(base: Json, exponent: Json) -> Number:
    if whole(exponent) < 0:
        return divide(1, _power(base, -whole(exponent)))
    return plain(EXACT.power(numeric(base), whole(exponent))) if numeric(base) or exponent else 1


def _incomparable(left: Json, right: Json) -> Cause:
    return Cause(f"{describe(left)} cannot be compared with {describe(right)}.")


def _equal(left: Json, right: Json) -> bool:
    if left is None or right is None:
        return left is right
    if type(left) is type(right) or (type(left) in NUMBERS and type(right) in NUMBERS):
        return same(left, right)
    raise _incomparable(left, right)


def _ordering(compare: Binary) -> Binary:
    def order(left: Json, right: Json) -> Json:
        if (type(left) in NUMBERS and type(right) in NUMBERS) or type(left) is str is type(right):
            return compare(left, right)
        raise _incomparable(left, right)

    return order


def contains(container: Json, value: Json) -> bool:
    if isinstance(container, list):
        return value in container and any(same(value, entry) for entry in container)
    if isinstance(container, str | Mapping) and isinstance(value, str):
        return value in container
    raise Cause(f"{describe(value)} cannot be looked for in {describe(container)}.")


def member(container: Json, key: Json) -> Json:
    if isinstance(key, str):
        if isinstance(container, Mapping):
            try:
                return container[key]
            except KeyError:
                raise Missing("key", key, container) from None
    elif isinstance(container, list | str):
        if -len(container) <= whole(key) < len(container):
            return container[int(key)]
        raise Missing("position", key)
    if container is None:
        raise Missing("value that holds", key)
    raise Cause(f"{describe(container)} cannot be looked into with {describe(key)} as the key.")


OPERATORS: dict[type[ast.AST], Callable[..., Json]] = {
    ast.Add: add,
    ast.Sub: subtract,
    ast.Mult: multiply,
    ast.Div: divide,
    ast.FloorDiv: floor_divide,
    ast.Mod: _remainder,
    ast.Pow: _power,
    ast.USub: lambda value: subtract(0, value),
    ast.UAdd: numeric,
    ast.Not: lambda value: not truth(value),
    ast.Invert: lambda value: not truth(value),
    ast.Eq: _equal,
    ast.NotEq: lambda left, right: not _equal(left, right),
    ast.Is: _equal,
    ast.IsNot: lambda left, right: not _equal(left, right),
    ast.Lt: _ordering(operator.lt),
    ast.LtE: _ordering(operator.le),
    ast.Gt: _ordering(operator.gt),
    ast.GtE: _ordering(operator.ge),
    ast.In: lambda value, container: contains(container, value),
    ast.NotIn: lambda value, container: not contains(container, value),
}
