// Stands in for the native SQLite module in an exported page, as far as the index uses it.
import initSqlJs, { type SqlJsStatic, type SqlValue } from "sql.js";
import wasm from "sql.js/dist/sql-wasm.wasm";

let engine: SqlJsStatic;

export async function loadSqlite(): Promise<void> {
  engine = await initSqlJs({ wasmBinary: wasm.buffer });
}

interface Statement {
  run(...values: SqlValue[]): void;
  all(...values: SqlValue[]): unknown[];
}

export class DatabaseSync {
  private readonly database = new engine.Database();

  exec(sql: string): void {
    this.database.exec(sql);
  }

  prepare(sql: string): Statement {
    const statement = this.database.prepare(sql);
    return {
      run: (...values) => statement.run(values),
      all(...values) {
        const rows = [];
        for (statement.bind(values); statement.step();) rows.push(statement.getAsObject());
        return rows;
      },
    };
  }
}
