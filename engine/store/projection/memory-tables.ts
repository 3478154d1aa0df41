import type { Rows, TableName, Tables } from "./rows.ts";

export class MemoryTables implements Tables {
  private readonly tables = new Map<TableName, Map<string, unknown>>();

  get<T extends TableName>(table: T, key: string): Rows[T] | undefined {
    return this.rows(table).get(key);
  }

  put<T extends TableName>(table: T, key: string, row: Rows[T]): void {
    this.rows(table).set(key, row);
  }

  all<T extends TableName>(table: T): Rows[T][] {
    return [...this.rows(table).values()];
  }

  private rows<T extends TableName>(table: T): Map<string, Rows[T]> {
    if (!this.tables.has(table)) this.tables.set(table, new Map());
    return this.tables.get(table) as Map<string, Rows[T]>;
  }
}
