/** Without a byte order mark or carriage returns. */
export const asUnixText = (text: string): string => text.replace(/^\uFEFF/, "").replace(/\r+\n?/g, "\n");
