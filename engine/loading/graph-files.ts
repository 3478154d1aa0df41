// Whether a source file offers a LangGraph graph, as far as reading it can tell. None of it is run.
import path from "node:path";

const PYTHON = {
  imports: /^\uFEFF?(from|import) (langgraph|langchain\.agents)\b/m,
  binding: /^\w+ *(:[^=\n]+)?=(?! *lambda\b)/,
  maker: /(?<!\b(re|regex|torch))\.compile\(|\bcreate_(react_)?agent\(/,
};
const TYPESCRIPT = {
  imports: /["'](@langchain\/langgraph(\/\w+)?|langchain)["']/,
  binding: /^export (default|const \w+ *(:[^=\n]+)?=)(?! *(async\b|function\b|\())/,
  maker:
    /\.compile\(|\b(new StateGraph|create(React)?Agent|entrypoint)\(|^export default (graph|agent|app)\b/,
};
const CELL_MARKER = /^(#|\/\/) ?%%/m;
/** A statement at the top level goes on through the lines that are indented or close a bracket. */
const STATEMENT_START = /\n(?=[^\s)\]}])/;

/** A function that makes a graph does not count, since most such are parts of a program. Nor does a notebook. */
export function offersGraph(file: string, text: string): boolean {
  const { imports, binding, maker } = file.endsWith(".py") ? PYTHON : TYPESCRIPT;
  if (!imports.test(text) || CELL_MARKER.test(text)) return false;
  return text.split(STATEMENT_START).some((statement) => binding.test(statement) && maker.test(statement));
}

/** Whether `importer`, which has this text, is in the file's folder or above it, and names its module in an import. */
export function importsFile(importer: string, text: string, file: string): boolean {
  if (path.relative(path.dirname(importer), file).startsWith("..")) return false;
  const modules = [...text.matchAll(/\bfrom +["']?([\w./-]+)|^import +([\w.]+)$/gm)];
  const { name } = path.parse(file);
  return modules.some(([, from, whole = from]) => whole?.split(/[./]/).includes(name));
}
