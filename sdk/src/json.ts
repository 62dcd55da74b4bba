const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Parses JSON. A number that JavaScript would round, such as a 64-bit id, becomes a string with all its digits. */
export function parseExactly(text: string): unknown {
  return JSON.parse(
    text.replace(STRING_OR_NUMBER, (token) => (token[0] === '"' || fits(token) ? token : `"${token}"`)),
  );
}

function fits(literal: string): boolean {
  const value = Number(literal);
  return /[.eE]/.test(literal) ? digitsOf(String(value)) === digitsOf(literal) : Number.isSafeInteger(value);
}

function digitsOf(literal: string): string {
  return literal.replace(/[eE].*|[-.]/g, "").replace(/^0+|0+$/g, "");
}
