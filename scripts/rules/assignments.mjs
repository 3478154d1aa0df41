import ts from "typescript";

/** An assignment is a statement of its own, or part of the head of a `for`. */
export function assignmentProblems({ file, text }) {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
  const problems = [];
  const visit = (node) => {
    if (isAssignment(node) && !standsAlone(node)) {
      const { line } = source.getLineAndCharacterOfPosition(node.getStart());
      problems.push(`${file}:${line + 1}: make this assignment a statement of its own.`);
    }
    ts.forEachChild(node, visit);
  };
  visit(source);
  return problems;
}

function isAssignment(node) {
  const kind = ts.isBinaryExpression(node) && node.operatorToken.kind;
  return kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment;
}

function standsAlone(node) {
  const { parent } = node;
  if (ts.isParenthesizedExpression(parent)) return standsAlone(parent);
  return ts.isExpressionStatement(parent) || (ts.isForStatement(parent) && parent.condition !== node);
}
