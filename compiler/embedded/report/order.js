// What a value is made of, its text, and how two are ordered.
"use strict";

const collator = new Intl.Collator("en", {numeric: true});

/**
 * Nothing for a plain string or number.
 * @type {(value: Value) => Partial<Atom>&Compound}
 */
function inside(value) {
  return value != null && typeof value === "object" ? value : {};
}

/**
 * The values directly inside a value, a map's keys included.
 * @type {(value: Value) => Value[]}
 */
function partsOf(value) {
  const {list, record, map, points} = inside(value);
  return list ?? record?.map((entry) => entry[1]) ?? map?.flat() ?? points?.flat() ?? [];
}

/** @type {(value: Value) => boolean} */
function isScalar(value) {
  return value != null && (typeof value !== "object" || value.text != null);
}

/** @type {(value: Value) => string} */
function textOf(value) {
  return typeof value === "object" ? value?.text ?? partsOf(value).map(textOf).join(" ") : String(value);
}

/**
 * The number that orders it, if it has one.
 * @type {(value: Value) => number|undefined}
 */
function orderOf(value) {
  return typeof value === "number" ? value : inside(value).order ?? undefined;
}

/**
 * Of a numeric type, as the digits of a string or an enum's place are not.
 * @type {(value: Value) => boolean}
 */
function isNumber(value) {
  return orderOf(value) != null && Number(textOf(value)) === orderOf(value);
}

/** @type {(row: Row, column: Column) => Value} */
function cellOf(row, {positions, key}) {
  let value = row.values[positions[0]];
  for (const position of positions.slice(1)) value = inside(value).record?.[position][1] ?? null;
  if (key == null) return value;
  return inside(value).map?.find(([name]) => (inside(name).key ?? textOf(name)) === key)?.[1] ?? null;
}

/** @type {(value: Value) => boolean} */
function isBlank(value) {
  return value == null || inside(value).failed === true;
}

/** @type {(one: Value, other: Value) => number} */
function compare(one, other) {
  if (one === other) return 0;
  if (isBlank(one) || isBlank(other)) return Number(isBlank(one)) - Number(isBlank(other));
  const [first, second] = [orderOf(one), orderOf(other)];
  if (first != null && second != null) {
    // Large numbers that differ may round alike.
    return first - second || Math.sign(first) * collator.compare(textOf(one), textOf(other));
  }
  if (isScalar(one) || isScalar(other)) return collator.compare(textOf(one), textOf(other));
  const [parts, others] = [partsOf(one), partsOf(other)];
  const orders = parts.slice(0, others.length).map((part, at) => compare(part, others[at]));
  return orders.find(Boolean) ?? parts.length - others.length;
}

/**
 * Blanks come last either way.
 * @type {(rows: Row[], column: Column, isDown: boolean) => Row[]}
 */
function sorted(rows, column, isDown) {
  // Many rows share a value, and comparing text is slow.
  const groups = [...grouped(rows, (row) => cellOf(row, column))];
  const groupsInOrder = groups.sort(
      ([one], [other]) => (isDown && !isBlank(one) && !isBlank(other) ? -1 : 1) * compare(one, other));
  return groupsInOrder.flatMap((group) => group[1]);
}
