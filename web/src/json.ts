/**
 * The JSON text of a value; a string is taken to be that already.
 * Throws where the text would hide or change a part of the value, which would then go unjudged.
 */
export function jsonText(value: unknown): string {
  if (typeof value === "string") {
    if (!value.isWellFormed()) throw new TypeError("it holds half of a surrogate pair");
    return value;
  }
  // First, since it finds cycles.
  const text = JSON.stringify(value) as string | undefined;
  if (text === undefined) throw new TypeError(`expected an object or JSON text, found ${typeof value}`);
  requirePlain(value);
  return text;
}

function requirePlain(value: unknown): void {
  if (typeof value === "string" || typeof value === "boolean" || value === null || value === undefined) return;
  if (typeof value === "number") {
    if (!Number.isFinite(value)) throw new TypeError(`JSON cannot hold ${value}`);
  } else if (Array.isArray(value)) {
    for (const item of value) requirePlain(item);
  } else if (isPlainObject(value)) {
    for (const key in value) requirePlain(value[key]);
  } else if (!(value instanceof Date || value instanceof URL)) {
    throw new TypeError(`expected plain data, found an instance of ${value.constructor.name}`);
  }
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  // Another realm (a frame, a test runner) has an `Object.prototype` of its own.
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** The loop guard compares these. An output that cannot be written down counts as new. */
export function comparable(output: unknown): string {
  try {
    return JSON.stringify([output instanceof Error ? output.message : output]);
  } catch {
    return String(Math.random());
  }
}
