import { RotateCcw } from "lucide-react";
import { useEffect, useRef, type KeyboardEvent, type ReactNode, type RefObject } from "react";
import { useSize } from "../../../kit/use-size.ts";
import type { Frame } from "./frame.ts";
import { Stage, type Camera } from "./stage.ts";

const TURN_DEGREES = 15;
const ZOOM_FACTOR = 1.25;

const KEYS: Record<string, (stage: Stage) => void> = {
  ArrowLeft: (stage) => stage.turn(-TURN_DEGREES, "y"),
  ArrowRight: (stage) => stage.turn(TURN_DEGREES, "y"),
  ArrowUp: (stage) => stage.turn(-TURN_DEGREES, "x"),
  ArrowDown: (stage) => stage.turn(TURN_DEGREES, "x"),
  "+": (stage) => stage.zoom(ZOOM_FACTOR),
  "=": (stage) => stage.zoom(ZOOM_FACTOR),
  "-": (stage) => stage.zoom(1 / ZOOM_FACTOR),
  Home: (stage) => stage.reset(),
};

interface Props {
  frame: Frame;
  /** The camera is fitted to the frame when this changes. */
  subject: unknown;
  bonds: boolean;
  description: string;
  /** Keeps the camera while there is no scene. */
  cameraRef: RefObject<Camera | undefined>;
  /** Shares the corner with the scene's own button. */
  children: ReactNode;
}

export function Scene({ frame, subject, bonds, description, cameraRef, children }: Props): ReactNode {
  const container = useRef<HTMLDivElement>(null);
  const stage = useRef<Stage>(null);
  const fitted = useRef<unknown>(null);
  const size = useSize(container);
  useEffect(() => {
    const opened = container.current && Stage.open(container.current, cameraRef.current);
    stage.current = opened;
    fitted.current = null;
    return () => {
      cameraRef.current = opened?.close();
    };
  }, [cameraRef]);
  useEffect(() => {
    stage.current?.draw(frame, { bonds, refit: fitted.current !== subject });
    fitted.current = subject;
  }, [frame, subject, bonds]);
  useEffect(() => {
    if (size.width > 0) stage.current?.refit();
  }, [size]);
  const onKeyDown = (event: KeyboardEvent): void => {
    const action = KEYS[event.key];
    if (!action || !stage.current || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    action(stage.current);
  };
  return (
    <div className="structure-scene">
      <div
        ref={container}
        role="img"
        aria-label={`${description}. Arrow keys turn it, + and - zoom, and Home resets the view.`}
        tabIndex={0}
        onKeyDown={onKeyDown}
        // 3Dmol prevents the mouse's usual effect.
        onPointerDown={({ currentTarget }) => currentTarget.focus({ preventScroll: true })}
      />
      <span>
        {children}
        <button
          className="icon-button"
          aria-label="Reset the view"
          title="Reset the view. Drag to turn, scroll to zoom, Ctrl+drag to move."
          onClick={() => stage.current?.reset()}
        >
          <RotateCcw />
        </button>
      </span>
    </div>
  );
}
