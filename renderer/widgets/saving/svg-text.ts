const PAINT = ["fill", "stroke", "stroke-opacity", "font-family", "font-size"];

/** A plot as a file of its own. The page's style sheets do not go with it, so their effect is written in. */
export function svgText(plot: SVGSVGElement): string {
  const copy = plot.cloneNode(true) as SVGSVGElement;
  const originals = [plot, ...plot.querySelectorAll("*")];
  [copy, ...copy.querySelectorAll("*")].forEach((element, position) => {
    const original = originals[position] as Element;
    const own = getComputedStyle(original);
    const inherited = original === plot ? undefined : getComputedStyle(original.parentElement as Element);
    for (const name of PAINT) {
      const value = own.getPropertyValue(name);
      if (element.hasAttribute(name) || value !== inherited?.getPropertyValue(name))
        element.setAttribute(name, value === "currentcolor" ? own.color : value);
    }
  });
  for (const name of ["class", "aria-hidden"]) copy.removeAttribute(name);
  const ground = document.createElementNS(plot.namespaceURI, "rect");
  const fill = getComputedStyle(document.body).backgroundColor;
  for (const [name, value] of Object.entries({ width: "100%", height: "100%", fill }))
    ground.setAttribute(name, value);
  copy.prepend(ground);
  return new XMLSerializer().serializeToString(copy);
}
