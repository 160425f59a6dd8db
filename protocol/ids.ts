export const ID_LENGTH = 16;

export function randomHex(length: number): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(length / 2)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
}

export function newId(): string {
  return randomHex(ID_LENGTH);
}
