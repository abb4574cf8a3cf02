/** Rows as aligned columns. */
export function table(rows: (string | number)[][]): string {
  const width = (column: number): number => Math.max(...rows.map((row) => String(row[column]).length));
  const line = (row: (string | number)[]): string =>
    row.map((cell, column) => String(cell).padEnd(width(column))).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}
