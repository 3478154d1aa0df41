import initSqlJs, { type Statement as Prepared } from "sql.js";
import wasm from "sql.js/dist/sql-wasm.wasm";
import type { Sqlite, Statement } from "../../store/index/database.ts";

/** SQLite as WebAssembly. Gives a function that makes a database in memory. */
export async function loadSqlite(): Promise<() => Sqlite> {
  const engine = await initSqlJs({ wasmBinary: wasm.buffer });
  return () => {
    const database = new engine.Database();
    return {
      exec: (sql) => void database.exec(sql),
      prepare: (sql) => statementOf(database.prepare(sql)),
      close: () => database.close(),
    };
  };
}

function statementOf(prepared: Prepared): Statement {
  return {
    run: (...values) => prepared.run(values),
    all(...values) {
      const rows = [];
      for (prepared.bind(values); prepared.step();) rows.push(prepared.getAsObject());
      return rows;
    },
  };
}
