import type { GLViewer } from "3dmol";
import library from "3dmol/build/3Dmol-min.js";
import { cartesian, distance, ZERO } from "./cell.ts";
import { covalentRadius } from "./elements.ts";
import type { Frame, Vector } from "./frame.ts";
import { AXIS_COLOURS, colourOf, typicalRadius } from "./looks.ts";

/** 3Dmol's camera: where it stands, and the half-width that it sees for each unit of distance. */
const CAMERA_Z = 150;
const SPREAD = Math.tan((20 * Math.PI) / 180);
const MARGIN = 1.05;
/** In radii. The frames of one file may be unrelated structures, which a still camera would lose. */
const MAX_DRIFT = 0.25;
const EDGE_COLOUR = "#808894";
/** Edges 0 to 2 are a, b and c. */
const EDGES = [
  "000 100",
  "000 010",
  "000 001",
  "100 110",
  "100 101",
  "010 110",
  "010 011",
  "001 101",
  "001 011",
  "110 111",
  "101 111",
  "011 111",
].map((edge) => edge.split(" ").map((corner) => Array.from(corner, Number) as Vector));

/** Relative to the structure, so that it suits the next one too. */
export interface Camera {
  /** A quaternion. */
  rotation: number[];
  /** 1 fits the structure. */
  zoom: number;
  /** In radii of the structure. */
  pan: Vector;
}

/** With c upwards, from a little above and to the side. */
const HOME: Camera = { rotation: [-0.5921, -0.1468, -0.1908, 0.7691], zoom: 1, pan: ZERO };

/** 3Dmol's viewers share one WebGL context, but listen to the window for good. So they are used again. */
const idle: Stage[] = [];
let hasWebGl: boolean | undefined;

export function canDraw(): boolean {
  if (hasWebGl === undefined) {
    const context =
      typeof OffscreenCanvas === "undefined" ? null : new OffscreenCanvas(1, 1).getContext("webgl2");
    context?.getExtension("WEBGL_lose_context")?.loseContext();
    hasWebGl = context !== null;
  }
  return hasWebGl;
}

/** Draws one frame at a time with 3Dmol.js. */
export class Stage {
  private readonly element = document.createElement("div");
  private readonly viewer: GLViewer;
  private bounds = { centre: ZERO, radius: 1 };
  /** The camera's distance at which the bounds fit. */
  private fitted = 1;

  static open(parent: HTMLElement, camera = HOME): Stage {
    const stage = idle.pop() ?? new Stage(parent);
    parent.append(stage.element);
    stage.viewer.resize();
    stage.look(camera);
    return stage;
  }

  private constructor(parent: HTMLElement) {
    parent.append(this.element);
    this.viewer = new library.GLViewer(this.element, {
      backgroundAlpha: 0,
      orthographic: true,
      disableFog: true,
    });
  }

  /** Gives the camera, for the next stage. */
  close(): Camera {
    const camera = this.camera();
    this.viewer.removeAllModels().removeAllShapes();
    this.element.remove();
    idle.push(this);
    return camera;
  }

  /** With `refit`, the camera follows the frame's centre and size. Without, it holds still while atoms move a little. */
  draw(frame: Frame, { bonds, refit }: { bonds: boolean; refit: boolean }): void {
    const { viewer } = this;
    viewer.removeAllModels().removeAllShapes();
    const largest = this.addAtoms(frame, bonds);
    const edges = edgesOf(frame);
    const bounds = boundsOf([...frame.positions, ...edges.flat()], largest);
    const drift = distance(bounds.centre, this.bounds.centre) + Math.abs(bounds.radius - this.bounds.radius);
    if (refit || drift > MAX_DRIFT * this.bounds.radius) {
      const camera = this.camera();
      this.bounds = bounds;
      this.look(camera);
    }
    // WebGL's lines are one pixel wide, which is too faint.
    for (const [n, [start, end]] of edges.entries()) {
      const [color, radius] = [AXIS_COLOURS[n] ?? EDGE_COLOUR, this.bounds.radius * (n < 3 ? 0.007 : 0.004)];
      if (distance(start, end) > 0) viewer.addCylinder({ start: xyz(start), end: xyz(end), color, radius });
    }
    viewer.render();
  }

  /** After a change of size. */
  refit(): void {
    this.look(this.camera());
  }

  reset(): void {
    this.look(HOME);
  }

  turn(degrees: number, axis: "x" | "y"): void {
    const [x = 0, y = 0, z = 0, w = 1] = this.camera().rotation;
    const half = (degrees * Math.PI) / 360;
    const turn = new library.Quaternion(0, 0, 0, Math.cos(half));
    turn[axis] = Math.sin(half);
    const turned = turn.multiply(new library.Quaternion(x, y, z, w));
    this.look({ ...this.camera(), rotation: [turned.x, turned.y, turned.z, turned.w] });
  }

  zoom(factor: number): void {
    this.viewer.zoom(factor);
  }

  /** Gives the largest radius. */
  private addAtoms(frame: Frame, bonds: boolean): number {
    const { species, positions } = frame;
    const kinds = [...new Set(species)];
    const typical = kinds.every(covalentRadius) ? 0 : typicalRadius(frame);
    const styles = new Map(
      kinds.map((name) => {
        const [color, radius] = [colourOf(name), covalentRadius(name) ?? typical];
        const sphere = { color, radius: bonds ? 0.15 + 0.3 * radius : 0.8 * radius };
        return [name, { sphere, ...(bonds && { stick: { color, radius: 0.12 } }) }];
      }),
    );
    // 3Dmol finds bonds only in what it has parsed, so it gets the plainest XYZ.
    const lines = positions.map(
      (position, n) => `${covalentRadius(species[n] ?? "") ? species[n] : "X"} ${position.join(" ")}`,
    );
    const model = this.viewer.addModel(`${lines.length}\n\n${lines.join("\n")}\n`, "xyz", {
      assignBonds: bonds,
      keepH: true,
    });
    for (const [n, atom] of model.selectedAtoms({}).entries()) atom.style = styles.get(species[n] ?? "");
    return Math.max(0, ...[...styles.values()].map(({ sphere }) => sphere.radius));
  }

  private camera(): Camera {
    const [x = 0, y = 0, z = 0, depth = 0, ...rotation] = this.viewer.getView() as number[];
    const { centre, radius } = this.bounds;
    const pan = [x, y, z].map((shift, axis) => (shift + (centre[axis] ?? 0)) / radius) as Vector;
    return { rotation, pan, zoom: this.fitted / (CAMERA_Z - depth) };
  }

  private look({ rotation, zoom, pan }: Camera): void {
    const { centre, radius } = this.bounds;
    const aspect = this.element.offsetWidth / this.element.offsetHeight;
    this.fitted = (MARGIN * radius * (Number.isFinite(aspect) ? Math.max(1, aspect) : 1)) / SPREAD;
    const shift = pan.map((part, axis) => part * radius - (centre[axis] ?? 0));
    this.viewer.setSlab(-4 * radius, 4 * radius);
    this.viewer.setView([...shift, CAMERA_Z - this.fitted / zoom, ...rotation]);
  }
}

function edgesOf({ cell, origin }: Frame): [Vector, Vector][] {
  return cell
    ? EDGES.map((ends) => ends.map((corner) => cartesian(corner, cell, origin)) as [Vector, Vector])
    : [];
}

function boundsOf(points: Vector[], padding: number): { centre: Vector; radius: number } {
  const middle = (axis: 0 | 1 | 2): number =>
    (points.reduce((low, point) => Math.min(low, point[axis]), Infinity) +
      points.reduce((high, point) => Math.max(high, point[axis]), -Infinity)) /
      2 || 0;
  const centre: Vector = [middle(0), middle(1), middle(2)];
  return {
    centre,
    radius: padding + points.reduce((far, point) => Math.max(far, distance(point, centre)), 1),
  };
}

function xyz([x, y, z]: Vector): { x: number; y: number; z: number } {
  return { x, y, z };
}
