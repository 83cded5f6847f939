/** North, east, south, west. */
export type Arrows = [number, number, number, number];
/** 0 is the player who moves first. */
export type Seat = 0 | 1;
/** Such as "3@b2r90": the third stone of the hand, on column b and row 2, turned 90° clockwise. */
export type Move = string;

/** Of the Boxilies that exported this module. */
export const version: string;

export type Sides =
  | { north: number; east: number; south: number; west: number }
  | { top: number; right: number; bottom: number; left: number };
export type StoneSpec = Arrows | ({ name?: string } & (Sides | { arrows: Arrows | Sides }));

/** The keys of a game file. One that is left out is as in the exported game. */
export interface Rules {
  /** Columns and rows, such as "5x4", or rows of "." with "x" for a hole. */
  board?: string | string[];
  stones?: StoneSpec[] | { first?: StoneSpec[]; second?: StoneSpec[] } | "random";
  rotation?: "any" | "half" | "none";
  score?: "board" | "board_and_hand";
  stone_rule?: "official" | "free";
}

export interface Cell {
  /** Such as "b2". */
  name: string;
  hole: boolean;
  /** These four are there if a stone is. The arrows are as it lies. */
  owner?: Seat;
  arrows?: Arrows;
  /** Whoever owns it now, it is `hands[seat][slot]`. */
  seat?: Seat;
  slot?: number;
}

export interface HeldStone {
  name: string;
  arrows: Arrows;
  played: boolean;
  /** The first slot with an equal stone, so that equal ones can be stacked. */
  kind: number;
  /** The different ways in which it may be turned, the unturned one first. */
  ways: { arrows: Arrows; degrees: number; suffix: string }[];
}

export interface Played {
  move: Move;
  seat: Seat;
  /** Places in the seat's hand and in `board`. */
  slot: number;
  cell: number;
  /** The cells that changed owner, as places in `board`. */
  captured: number[];
}

export interface ChooseOptions {
  /**
   * From 0, which is random, to 1. The names stand for 0.35, 0.7 and 0.9. A level takes no other
   * option but a seed. Without one the bot plays as well as it can.
   */
  level?: number | "easy" | "medium" | "hard";
  /** 256 unless `seconds` is given. 0 is the bare network. */
  simulations?: number;
  /** It goes on from its last search, and answers early once its move is certain. */
  seconds?: number;
  /** Makes a level or a temperature repeat its moves. One seed may serve a whole game. */
  seed?: number;
  /** Above 0, it varies its play among near-equal moves. */
  temperature?: number;
  /** It plays exactly with so many empty cells or fewer. */
  endgame?: number | "auto";
  /** The cap on the search in MB: 256, or what the export was given. */
  memory?: number;
  /** The search's own settings, as a training config has them. */
  search?: "puct" | "gumbel";
  margin_weight?: number;
  prior_temperature?: number;
  optimism?: number;
  candidates?: number;
  c_scale?: number;
  c_puct?: number;
  noise_share?: number;
  noise_concentration?: number;
}

/** A level forms no view of the position. */
export interface Choice {
  move: Move;
  /** Its number in the environment. */
  action: number;
  /** For the mover: the chance of a win minus that of a loss. */
  value?: number;
  /** The mover's expected final margin. */
  margin?: number;
  proved?: boolean;
  simulations?: number;
}

export interface Hint {
  move: Move;
  /** The final margin for the player who makes the move. */
  margin: number;
  /** If false, it is the bot's estimate. */
  exact: boolean;
}

/** What every game has. A call that is refused throws an Error that says why, and changes nothing. */
export interface Table {
  readonly rules: Required<Rules>;
  readonly columns: number;
  readonly rows: number;
  /** Row by row from a1, holes included. */
  readonly board: readonly Cell[];
  /** By seat. A stone keeps its slot when it is played. */
  readonly hands: readonly [HeldStone[], HeldStone[]];
  /** Who is to move. */
  readonly seat: Seat;
  readonly score: readonly [number, number];
  /** The first player's score minus the second's. */
  readonly margin: number;
  readonly isOver: boolean;
  /** Since the start, or since a set-up. */
  readonly moves: Move[];
  /** One line that names the position, with its deal and any set-up. Save this, and not `moves`. */
  readonly text: string;
  /** Of a game that deals its stones. */
  readonly deal: number | undefined;

  /**
   * Goes to the position of a `text`, such as "4@b2 3@a1r90" or "deal=41 setup=(4@b2 1@a1*) 3@c1".
   * "" is the start. Moves without a deal keep this game's, once it was named or played in.
   */
  setMoves(moves: string | readonly Move[]): void;
  play(move: Move): Played;
  /** Returns the move that it takes back. */
  undo(): Move;
  legalMoves(): Move[];
  /** The move that puts a stone of the mover's hand, in one of its `ways`, on a cell of `board`. */
  moveOf(slot: number, cell: number, way?: number): Move;
  /** The cells that a move would capture. */
  captures(move: Move): number[];
  /** The bare network's view, for the mover. */
  predict(): { value: number; margin: number; policy: Record<Move, number> };
}

export interface Game extends Table {
  /** Chooses a move and doesn't play it. It blocks, so think long only in a `WorkerGame`. */
  choose(options?: ChooseOptions): Choice;
  /** Every legal move, the best first. The solver gets 3 `seconds`, and after that it estimates. */
  hints(options?: { seconds?: number }): Hint[];
}

/**
 * It thinks in a Worker, about the position at the time of the call. All else answers at once, also
 * meanwhile. A `signal` rejects the promise with its reason, and the game stays as it was.
 */
export interface WorkerGame extends Table {
  choose(options?: ChooseOptions & { signal?: AbortSignal }): Promise<Choice>;
  hints(options?: { seconds?: number; signal?: AbortSignal }): Promise<Hint[]>;
  /** Ends its Workers, and rejects what they are doing. Later calls throw; `text` can still be read. */
  close(): void;
}

export interface GameOptions {
  /** Picks the stones of a game that deals them. Without it each game gets new ones. */
  deal?: number;
}

/** Starts the exported game, or any other that the bot can play. A game needs no freeing. */
export function newGame(rules?: Rules, options?: GameOptions): Promise<Game>;
export function newWorkerGame(rules?: Rules, options?: GameOptions): Promise<WorkerGame>;

/** A file's bytes or its address. In Node a string is a path, or a `data:` address. */
export type Source = URL | string | ArrayBuffer | ArrayBufferView;

export interface Engine {
  newGame(rules?: Rules, options?: GameOptions): Game;
  newWorkerGame(rules?: Rules, options?: GameOptions): Promise<WorkerGame>;
}

/** For another bot file, or for files that don't lie beside this module, as in a bundle. */
export function load(files?: { bot?: Source; wasm?: Source }): Promise<Engine>;

/** @internal The module's raw calls, which the offline page shares. They may change. */
export class Workers {
  constructor(code: object, files: { name: string; body: Uint8Array }[]);
  send(
    call: string,
    body: Uint8Array,
    signal?: AbortSignal,
  ): Promise<{ result?: unknown; error?: string }>;
}
