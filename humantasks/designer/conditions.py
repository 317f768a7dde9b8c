"""A condition as rules of field, operator and value, and as the expression that is stored."""

import ast
from dataclasses import dataclass
from typing import Self

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from bpm.kernel.errors import ExpressionError
from bpm.kernel.expressions.parsing import parse
from bpm.kernel.values import Json, dumps
from humantasks.forms.specs import Spec

OPERATORS = {
    ">": _("is more than"),
    ">=": _("is at least"),
    "<": _("is less than"),
    "<=": _("is at most"),
    "==": _("is"),
    "!=": _("is not"),
    "contains": _("contains"),
    "filled": _("is filled in"),
    "empty": _("is empty"),
}
ORDERING = (">", ">=", "<", "<=")
WITHOUT_VALUE = {"filled": "!=", "empty": "=="}
_SIGNS = {ast.Gt: ">", ast.GtE: ">=", ast.Lt: "<", ast.LtE: "<=", ast.Eq: "==", ast.NotEq: "!="}
_SHORT = {">": ">", ">=": "≥", "<": "<", "<=": "≤"}


@dataclass(frozen=True, slots=True)
class Rule:
    field: str
    operator: str
    value: Json = None

    def spell(self, form: Spec) -> str:
        """Reading a variable that is absent is an error, so an optional field is guarded."""
        name, value = self.field, dumps(self.value).decode()
        if self.operator in WITHOUT_VALUE:
            return f"default({name}, null) {WITHOUT_VALUE[self.operator]} null"
        is_sure = name in form.rules.get("required", ())
        if self.operator in ("==", "!="):
            fallback = "false" if isinstance(self.value, bool) else "null"
            return f"{name if is_sure else f'default({name}, {fallback})'} {self.operator} {value}"
        is_ordering = self.operator in ORDERING
        test = f"{name} {self.operator} {value}" if is_ordering else f"contains({name}, {value})"
        return test if is_sure else f"(default({name}, null) != null and {test})"

    def names_no_option(self, form: Spec) -> bool:
        spec = form.part(self.field)
        values = [value for value, _label in spec.choices or spec.item.choices]
        return bool(values) and self.value is not None and self.value not in values

    def words(self, form: Spec) -> str:
        spec = form.part(self.field)
        value = (spec.item if spec.kind(None) == "array" else spec).show(self.value)
        return f"{spec.label} {_SHORT.get(self.operator, OPERATORS[self.operator])} {value}".strip()


@dataclass(frozen=True, slots=True)
class Condition:
    rules: tuple[Rule, ...]
    joiner: str = "and"

    @classmethod
    def read(cls, source: object, form: Spec) -> Self | None:
        """None for one that the builder cannot show."""
        try:
            tree = parse(str(source))[0]
        except ExpressionError:
            return None
        nodes, joiner = [tree], "and"
        if isinstance(tree, ast.BoolOp) and not _rule(tree):
            nodes, joiner = tree.values, "or" if isinstance(tree.op, ast.Or) else "and"
        rules = [rule for rule in map(_rule, nodes) if rule and fits(rule, form.part(rule.field))]
        return cls(tuple(rules), joiner) if len(rules) == len(nodes) else None

    def spell(self, form: Spec) -> str:
        return f" {self.joiner} ".join(rule.spell(form) for rule in self.rules)

    def words(self, form: Spec) -> str:
        joiner = gettext("and") if self.joiner == "and" else gettext("or")
        return f" {joiner} ".join(rule.words(form) for rule in self.rules)


def operators_for(spec: Spec) -> tuple[str, ...]:
    kind = spec.kind(None)
    if not ("type" in spec.rules or spec.choices) or not spec.name.isidentifier():
        return ()
    if spec.columns or spec.is_file or spec.item.is_file or kind == "object":
        return (*WITHOUT_VALUE,)
    if kind == "boolean":
        return ("==", "!=")
    if kind == "array":
        return ("contains", *WITHOUT_VALUE)
    if spec.is_number or spec.rules.get("format") == "date":
        return (*ORDERING, "==", "!=", *WITHOUT_VALUE)
    return ("==", "!=", *(() if spec.choices or spec.is_person else ["contains"]), *WITHOUT_VALUE)


def fits(rule: Rule, spec: Spec) -> bool:
    return rule.operator in operators_for(spec)


def _rule(node: ast.expr) -> Rule | None:
    match node:
        case ast.BoolOp(ast.And(), [guard, test]):
            rule = _rule(test)
            guarded = rule and rule.operator in (*ORDERING, "contains")
            return rule if rule and guarded and _rule(guard) == Rule(rule.field, "filled") else None
        case ast.Call(ast.Name("contains"), [ast.Name(name), ast.Constant(value)]):
            return Rule(name, "contains", value)
        case ast.Compare(left, [sign], [ast.UnaryOp(ast.USub(), ast.Constant(value))]):
            number: Json = value
            return None if isinstance(value, str | None) else _comparison(left, sign, -number)
        case ast.Compare(left, [sign], [ast.Constant(value)]):
            return _comparison(left, sign, value)
    return None


def _comparison(left: ast.expr, sign: ast.cmpop, value: Json) -> Rule | None:
    operator = _SIGNS.get(type(sign))
    match left:
        case ast.Name(name):
            pass
        case ast.Call(ast.Name("default"), [ast.Name(name), ast.Constant(fallback)]):
            if fallback is not (False if isinstance(value, bool) else None):
                return None
        case _:
            return None
    if value is None:
        operator = {sign: word for word, sign in WITHOUT_VALUE.items()}.get(operator or "")
    return Rule(name, operator, value) if operator else None
