import {
  type ComponentProps,
  type KeyboardEvent,
  type PointerEvent,
  type ReactNode,
  useEffect,
  useRef,
  useState,
} from "react";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { handFocusBack } from "./focus.ts";
import { PANES, type PaneName, type PaneShape, paneSizes } from "./panes.ts";

const STEP_PX = 16;

const ACROSS = "inset-y-0 w-2 cursor-col-resize after:h-full after:w-0.5 pointer-coarse:w-4";
const EDGES = {
  left: { grows: "ArrowLeft", shrinks: "ArrowRight", look: `${ACROSS} left-0 -translate-x-1/2` },
  right: { grows: "ArrowRight", shrinks: "ArrowLeft", look: `${ACROSS} right-0 translate-x-1/2 my-5` },
  top: {
    grows: "ArrowUp",
    shrinks: "ArrowDown",
    look: "inset-x-0 top-0 h-2 -translate-y-1/2 cursor-row-resize after:h-0.5 after:w-full pointer-coarse:h-4",
  },
};

type Extent = { size: number; maximum: number };

function measure(pane: HTMLElement, { edge, share }: PaneShape): Extent {
  const side = edge === "top" ? "offsetHeight" : "offsetWidth";
  return { size: pane[side], maximum: Math.round((pane.parentElement?.[side] ?? 0) * share) };
}

function Splitter({ name, label }: { name: PaneName; label: string }): ReactNode {
  const shape = PANES[name];
  const { grows, shrinks, look } = EDGES[shape.edge];
  const handle = useRef<HTMLHRElement>(null);
  const [{ size, maximum }, setExtent] = useState<Extent>({ size: shape.minimum, maximum: shape.minimum });
  const grip = useRef({ at: 0, size: 0 });

  useEffect(() => {
    const pane = handle.current?.parentElement;
    if (!pane?.parentElement) return undefined;
    const observer = new ResizeObserver(() => setExtent(measure(pane, shape)));
    observer.observe(pane);
    observer.observe(pane.parentElement);
    return () => observer.disconnect();
  }, [shape]);

  const reset = (): void => paneSizes(name).set({ size: null });
  const resize = (wanted: number): void =>
    paneSizes(name).set({ size: Math.round(Math.max(shape.minimum, Math.min(wanted, maximum))) });
  const outwards = ({ clientX, clientY }: PointerEvent): number =>
    ({ left: -clientX, right: clientX, top: -clientY })[shape.edge];

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const pane = event.currentTarget.parentElement;
    if (!pane || event.altKey || event.metaKey) return;
    // The observer's figure can be a frame behind a key that repeats.
    const now = measure(pane, shape).size;
    const step = event.shiftKey ? 4 * STEP_PX : STEP_PX;
    const wanted = { [grows]: now + step, [shrinks]: now - step, Home: shape.minimum, End: maximum }[event.key];
    if (wanted !== undefined) resize(wanted);
    else if (event.key === "Enter") reset();
    else return;
    event.preventDefault();
  }

  return (
    <hr
      ref={handle}
      tabIndex={0}
      aria-label={label}
      aria-orientation={shape.edge === "top" ? "horizontal" : "vertical"}
      aria-valuenow={size}
      aria-valuemin={shape.minimum}
      aria-valuemax={maximum}
      title={t("Drag to resize, double-click to reset")}
      onKeyDown={onKeyDown}
      onDoubleClick={reset}
      // A drag neither selects text nor takes the focus from the composer.
      onMouseDown={(event) => event.preventDefault()}
      onPointerDown={(event) => {
        if (event.button !== 0) return;
        grip.current = { at: outwards(event), size };
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={(event) => {
        if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
        resize(grip.current.size + outwards(event) - grip.current.at);
      }}
      className={`absolute z-20 grid touch-none place-items-center overflow-visible border-0 outline-none after:transition-colors hover:after:bg-accent/60 focus-visible:after:bg-accent active:after:bg-accent ${shape.edge === "top" ? "" : "h-auto"} ${look}`}
    />
  );
}

type PaneProps = Pick<ComponentProps<"div">, "className" | "children"> & {
  name: PaneName;
  as: "nav" | "aside" | "section";
  label: string;
  splitterLabel: string;
  /** A selector for what takes the focus when F6 comes here. */
  landing: string;
};

/** A part of the window that can be resized. A new size renders none of its children again. */
export function Pane({ name, as: Element, label, splitterLabel, landing, className, children }: PaneProps): ReactNode {
  const { edge, initial, minimum, share } = PANES[name];
  const { size } = useStore(paneSizes(name));
  const extent = `clamp(${minimum}px, ${size === null ? initial : `${size}px`}, ${share * 100}%)`;
  return (
    <Element
      ref={handFocusBack}
      aria-label={label}
      data-pane={landing}
      tabIndex={-1}
      style={edge === "top" ? { height: extent } : { width: extent }}
      className={`relative flex shrink-0 flex-col outline-none ${className}`}
    >
      {children}
      <Splitter name={name} label={splitterLabel} />
    </Element>
  );
}
