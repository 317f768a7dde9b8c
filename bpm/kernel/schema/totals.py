"""The computed columns (`x-product`) and the totals (`x-sum`) of line-item tables."""

from collections.abc import Collection, Iterable, Iterator
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from functools import reduce

from bpm.kernel.errors import Fault, Invalid
from bpm.kernel.values import MAX_DIGITS, Json, Variables

MAX_FACTORS = 5
_EXACT = Context(prec=MAX_PREC)
_ROUNDING = Context(prec=(MAX_FACTORS + 3) * MAX_DIGITS, rounding=ROUND_HALF_UP)


def properties(schema: Json) -> dict[str, dict[str, Json]]:
    parts = schema.get("properties", {}) if isinstance(schema, dict) else {}
    return {name: part for name, part in parts.items() if isinstance(part, dict)}


class Totals:
    """What cannot be computed is null, never 0, so that no condition takes it for a small sum."""

    def __init__(self, schema: Json) -> None:
        fields = properties(schema)
        tables = {name: properties(field.get("items")) for name, field in fields.items()}
        self.products = {
            table: products
            for table, columns in tables.items()
            if (products := {name: c for name, c in columns.items() if "x-product" in c})
        }
        self.sums = {
            name: str(field["x-sum"]).partition(".")[::2]
            for name, field in fields.items()
            if "x-sum" in field
        }
        """Each total's table and column."""
        if faults := [*self._mistakes(tables), *self._misplaced(schema)]:
            raise Invalid.because(faults)

    def __bool__(self) -> bool:
        return bool(self.products or self.sums)

    def computes(self, place: str) -> bool:
        table, column = place.partition(".")[0], place.rpartition(".")[2]
        return place in self.sums or column in self.products.get(table, ())

    def completed(
        self, variables: Variables, values: Variables, removed: Collection[str] = ()
    ) -> Variables:
        """`values`, which are about to be written, with all that is computed from them."""
        values = dict(values)
        for table in self.products.keys() & values.keys():
            if isinstance(values[table], list):
                values[table] = [self._row(table, row) for row in values[table]]
        for name, (table, column) in self.sums.items():
            if table in removed:
                values[name] = 0
            elif table in values or name in values or name not in variables:
                values[name] = _sum(values.get(table, variables.get(table)), column)
        return values

    def missing_factors(self, variables: Variables) -> Iterator[Fault]:
        """Leaving out a quantity must not make a row free."""
        for table, products in self.products.items():
            rows = variables.get(table)
            factors = [name for rule in products.values() for name in rule["x-product"]]
            for index, row in enumerate(rows if isinstance(rows, list) else ()):
                for name in factors:
                    if isinstance(row, dict) and row.get(name) is None:
                        yield Fault.worded(f"{table}.{index}.{name}", "This is required.")

    def _row(self, table: str, row: Json) -> Json:
        if not isinstance(row, dict):
            return row
        return row | {name: _product(row, rule) for name, rule in self.products[table].items()}

    def _mistakes(self, tables: Variables) -> Iterator[Fault]:
        numeric = {
            table: [name for name, c in columns.items() if c.get("type") in ("number", "integer")]
            for table, columns in tables.items()
        }
        for name, (table, column) in self.sums.items():
            if column not in numeric.get(table, ()):
                mend = "Name a table and one of its number columns, such as `items.amount`."
                yield Fault(f"properties.{name}.x-sum", mend)
        for table, products in self.products.items():
            typed = [name for name in numeric[table] if name not in products]
            for name, rule in products.items():
                factors = rule["x-product"]
                listed = isinstance(factors, list) and 0 < len(factors) <= MAX_FACTORS
                if not (listed and all(factor in typed for factor in factors)):
                    mend = f"List 1 to {MAX_FACTORS} number columns that people fill in."
                    yield Fault(f"properties.{table}.items.properties.{name}.x-product", mend)

    def _misplaced(self, schema: Json) -> Iterator[Fault]:
        """Ignored, such a rule would leave a total to whoever sends the form."""
        heeded = {f"properties.{name}.x-sum" for name in self.sums} | {
            f"properties.{table}.items.properties.{name}.x-product"
            for table, products in self.products.items()
            for name in products
        }
        mend = "Write `x-sum` directly on a variable, and `x-product` directly on a table's column."
        yield from (Fault(place, mend) for place in _rules(schema, "") if place not in heeded)


def _rules(schema: Json, place: str) -> Iterator[str]:
    if not isinstance(schema, dict | list):
        return
    for key, part in schema.items() if isinstance(schema, dict) else enumerate(schema):
        if key in ("x-sum", "x-product"):
            yield f"{place}{key}"
        elif place or key not in ("$defs", "definitions"):
            yield from _rules(part, f"{place}{key}.")


def _are_numbers(values: Iterable[Json]) -> bool:
    return all(type(value) in (int, Decimal) for value in values)


def _product(row: Variables, rule: Json) -> Json:
    factors: list[Json] = [row.get(name) for name in rule["x-product"]]
    if not _are_numbers(factors):
        return None
    product = reduce(_EXACT.multiply, factors, Decimal(1))
    if unit := rule.get("multipleOf"):
        return _EXACT.multiply(_ROUNDING.to_integral_value(_ROUNDING.divide(product, unit)), unit)
    return product


def _sum(rows: Json, column: str) -> Json:
    if rows is None:
        return 0
    if not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
        return None
    cells = [row.get(column, 0) for row in rows]
    return reduce(_EXACT.add, cells, Decimal(0)) if _are_numbers(cells) else None
