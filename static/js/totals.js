// A preview in exact decimals, as [digits, places]. What counts is what the server computes.
const ten = (power) => 10n ** BigInt(power);
const widened = ([digits, places], to) => digits * ten(to - places);
const times = (a, b) => a && b && [a[0] * b[0], a[1] + b[1]];

function plus(a, b) {
  if (!a || !b) return null;
  const places = Math.max(a[1], b[1]);
  return [widened(a, places) + widened(b, places), places];
}

function rounded(number, unit) {
  if (!number || !unit) return number;
  const places = Math.max(number[1], unit[1]);
  const [digits, step] = [widened(number, places), widened(unit, places)];
  return times([(2n * digits + (digits < 0n ? -step : step)) / (2n * step), 0], unit);
}

function read(typed, isMoney) {
  const text = typed.normalize("NFKC").replace(/^\s*([A-Z]{3}|\p{Sc})|([A-Z]{3}|\p{Sc}|元|円)\s*$/giu, "").trim();
  if (isMoney && /^[-+]?[1-9]\d{0,2}\.\d{3}$/.test(text)) return null;
  const parts = /^([-+]?)([1-9]\d{0,2}(?:[, ']\d{3})+|\d*)(?:\.(\d*))?$/.exec(text);
  if (!parts || !/\d/.test(text)) return null;
  const [, sign, whole, fraction = ""] = parts;
  return [BigInt(sign + whole.replace(/\D/g, "") + fraction), fraction.length];
}

function show(output, number) {
  const minimumFractionDigits = output.closest("[data-money]") ? 2 : 0;
  const format = new Intl.NumberFormat("en", { minimumFractionDigits, maximumFractionDigits: 20 });
  output.value = number ? format.format(`${number[0]}e-${number[1]}`) : "–";
}

const cell = (row, column) => row.querySelector(`[data-column="${CSS.escape(column)}"]`);
const typedIn = (row, column) => cell(row, column).querySelector("input, select, output").value.trim();

function valueOf(row, column) {
  const product = cell(row, column).querySelector("[data-factors]");
  if (!product) return read(typedIn(row, column) || "0", "money" in cell(row, column).dataset);
  const factors = JSON.parse(product.dataset.factors).map((name) => valueOf(row, name));
  return rounded(factors.reduce(times), read(product.dataset.unit));
}

export function showTotals(table) {
  const rows = [...table.querySelectorAll(".line")];
  for (const output of table.querySelectorAll("[data-factors]")) {
    show(output, valueOf(output.closest(".line"), output.closest(".cell").dataset.column));
  }
  for (const output of table.querySelectorAll("[data-sums]")) {
    show(output, rows.map((row) => valueOf(row, output.dataset.sums)).reduce(plus, [0n, 0]));
  }
  table.querySelector("[data-adds-row]").hidden = rows.length >= table.dataset.limit;
}
