// The part of a long text that is on the page: a few pieces in a row, which move through the file as it is scrolled.
import { createStore, type StoreApi } from "zustand";
import type { TextPiece, TextPlace } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";

const MAX_PIECES = 4;

export interface TextState {
  pieces: TextPiece[];
  /** Where to scroll to, now that these pieces have come. `kept` leaves what is in sight where it is. */
  scroll: "top" | "end" | "middle" | "kept";
  error: string | null;
}

export class TextWindow {
  readonly state: StoreApi<TextState> = createStore(() => ({ pieces: [], scroll: "top", error: null }));
  /** The load whose answer is awaited. A jump takes the place of any other. */
  private loading: Promise<unknown> | null = null;

  constructor(
    private readonly run: string,
    private readonly path: string,
  ) {}

  jump(place: TextPlace, scroll: TextState["scroll"]): void {
    this.load(this.piece(place).then((piece) => ({ pieces: [piece], scroll })));
  }

  /** Adds a piece at one end, if the file goes on there. `start` is the first byte that can be had. */
  extend(end: "before" | "after", start: number): void {
    const { pieces } = this.state.getState();
    const [first, last] = [pieces[0], pieces.at(-1)];
    if (this.loading || !first || !last || (end === "before" ? first.from <= start : last.to >= last.size))
      return;
    const added =
      end === "before"
        ? this.piece({ before: first.from }).then((piece) => [piece, ...pieces].slice(0, MAX_PIECES))
        : this.piece({ after: last.to }).then((piece) => [...pieces, piece].slice(-MAX_PIECES));
    this.load(added.then((all) => ({ pieces: all, scroll: "kept" })));
  }

  /** The file has changed. All that is shown is read again, since programs rewrite files as well as add to them. */
  reload(size: number): void {
    const { pieces } = this.state.getState();
    if (this.loading) return void this.loading.finally(() => this.reload(size));
    if (size <= (pieces[0]?.from ?? 0)) return this.jump({ before: size }, "end");
    const again = async (): Promise<TextPiece[]> => {
      const fresh: TextPiece[] = [];
      for (const old of pieces) {
        const after = fresh.at(-1)?.to ?? old.from;
        const piece = await this.piece(old.to < old.size ? { after, until: old.to } : { after });
        fresh.push(piece.parts.join("") === old.parts.join("") ? { ...piece, parts: old.parts } : piece);
      }
      return fresh;
    };
    this.load(again().then((fresh) => ({ pieces: fresh, scroll: "kept" })));
  }

  private piece(place: TextPlace): Promise<TextPiece> {
    return host.fileText(this.run, this.path, place);
  }

  private load(change: Promise<Omit<TextState, "error">>): void {
    const loading = change
      .then(
        (loaded) => ({ ...loaded, error: null }),
        (error: Error) => ({ error: error.message }),
      )
      .then((next) => {
        if (this.loading !== loading) return;
        this.loading = null;
        this.state.setState(next);
      });
    this.loading = loading;
  }
}
