import { createElement, type FunctionComponent, type ReactElement, type SVGProps } from "react";

type Shape = [tag: string, attributes: object];

const PEN = {
  width: 24,
  height: 24,
  viewBox: "0 0 24 24",
  fill: "none",
  stroke: "currentColor",
  strokeWidth: 2,
  strokeLinecap: "round",
  strokeLinejoin: "round",
} as const;

/** The build draws Lucide's icons with this. They take the attributes of an `svg`, and none of Lucide's own options. */
export default function createIcon(line: string, ...shapes: Shape[]): FunctionComponent<SVGProps<SVGSVGElement>> {
  const strokes: ReactElement[] = shapes.map(([tag, attributes]) => createElement(tag, attributes));
  if (line) strokes.push(createElement("path", { d: line }));
  return ({ className = "", children, ...props }) => {
    const isDecoration = !(props.role || props["aria-label"] || children);
    const look = { ...PEN, className: `lucide ${className}`, "aria-hidden": isDecoration || undefined };
    return createElement("svg", { ...look, ...props }, ...strokes, children);
  };
}
