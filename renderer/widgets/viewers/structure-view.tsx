import "./viewers.css";
import { Pause, Play } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode, type RefObject } from "react";
import { Empty } from "../../kit/empty.tsx";
import { formatCount } from "../../kit/format.ts";
import { Notes } from "./notes.tsx";
import { covalentRadius } from "./structures/elements.ts";
import { Facts, formulaOf } from "./structures/facts.tsx";
import { composition, type Frame, type Structures } from "./structures/frame.ts";
import { Scene } from "./structures/scene.tsx";
import { canDraw, type Camera } from "./structures/stage.ts";

const MAX_DRAWN_ATOMS = 100_000;
const MAX_BONDED_ATOMS = 20_000;
const FRAME_MS = 80;
const ORGANIC = new Set(["H", "C", "N", "O"]);

interface Choices {
  /** The frame to show. It is the last until the user picks another, since that is a relaxation's result. */
  index: number;
  setIndex: (index: number) => void;
  bonds: boolean | undefined;
  setBonds: (bonds: boolean) => void;
  cameraRef: RefObject<Camera | undefined>;
}

/** The caller holds them, so that they outlast a file that cannot be parsed. */
export function useStructureChoices(count: number): Choices {
  const [wanted, setWanted] = useState(Infinity);
  const [bonds, setBonds] = useState<boolean>();
  const cameraRef = useRef<Camera>(undefined);
  const setIndex = (index: number): void => setWanted(index === count - 1 ? Infinity : index);
  return { index: Math.min(wanted, count - 1), setIndex, bonds, setBonds, cameraRef };
}

interface Props extends Omit<Structures, "frames"> {
  count: number;
  /** It may lag behind the chosen one. */
  shown: { index: number; frame: Frame };
  /** Stays the same while the frames are of one trajectory. */
  subject: unknown;
  choices: Choices;
}

export function StructureView({ count, shown, subject, notes, unit, choices }: Props): ReactNode {
  const { frame } = shown;
  const atoms = frame.species.length;
  const counts = composition(frame);
  const mayBond = atoms <= MAX_BONDED_ATOMS && counts.every(([name]) => covalentRadius(name));
  // Bonds say much about a molecule, and only clutter a metal.
  const bonds = mayBond && (choices.bonds ?? counts.some(([name]) => ORGANIC.has(name)));
  const description = `${formulaOf(counts) || formatCount(atoms, "atom")} in 3D`;
  return (
    <div className="fill">
      <Facts {...{ frame, unit }} />
      <Notes notes={notes} />
      {!canDraw() ? (
        <Empty title="No picture without WebGL">This browser has none, or has it turned off.</Empty>
      ) : atoms > MAX_DRAWN_ATOMS ? (
        <Empty title="Too many atoms to draw">The limit is {formatCount(MAX_DRAWN_ATOMS)}.</Empty>
      ) : (
        <Scene {...{ frame, subject, bonds, description }} cameraRef={choices.cameraRef}>
          {mayBond && (
            <button
              className="chip"
              title="Join atoms that are close"
              aria-pressed={bonds}
              onClick={() => choices.setBonds(!bonds)}
            >
              Bonds
            </button>
          )}
        </Scene>
      )}
      {(count > 1 || frame.caption) && (
        <div className="viewer-bar structure-player">
          {count > 1 && <Player {...{ count, choices }} shown={shown.index} />}
          {frame.caption && (
            <span className="clip muted" title={frame.caption}>
              {frame.caption}
            </span>
          )}
        </div>
      )}
    </div>
  );
}

function Player({ count, shown, choices }: { count: number; shown: number; choices: Choices }): ReactNode {
  const { index, setIndex } = choices;
  const [playing, setPlaying] = useState(false);
  // The rest starts once a frame is drawn, so a slow one never piles up.
  useEffect(() => {
    if (!playing || shown !== index) return undefined;
    const timer = setTimeout(() => setIndex((index + 1) % count), FRAME_MS);
    return () => clearTimeout(timer);
  }, [playing, shown, index, count, setIndex]);
  return (
    <>
      <button
        className="icon-button"
        aria-label={playing ? "Pause the frames" : "Play the frames"}
        onClick={() => setPlaying(!playing)}
      >
        {playing ? <Pause /> : <Play />}
      </button>
      <input
        type="range"
        aria-label="Frame"
        min={1}
        max={count}
        value={index + 1}
        onChange={({ target }) => {
          setPlaying(false);
          setIndex(Number(target.value) - 1);
        }}
      />
      <span style={{ minWidth: `${2 * formatCount(count).length + 3}ch` }}>
        {formatCount(shown + 1)} of {formatCount(count)}
      </span>
    </>
  );
}
