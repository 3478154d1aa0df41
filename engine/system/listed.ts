/** Such as `a, b, c and 4 more`. */
export function listed(names: string[], most = 5): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}
