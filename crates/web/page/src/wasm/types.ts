// The JSON that the crate `web` reads and writes. Its structs of the same names explain the fields.

export type BoardGameName = "chess" | "connect-four" | "go" | "othello";
export type GameName = BoardGameName | "blob";

export interface GameRecord {
  start: string;
  moves: string[];
}

export interface OpenedGame {
  record: GameRecord;
  tags: [name: string, value: string][];
  comments: Record<number, string>;
}

export interface GamesRead {
  games: [OpenedGame, ...OpenedGame[]];
  faults: string[];
}

export interface MoveView {
  text: string;
  name: string;
  cell: number | null;
}

export interface BoardView {
  picture: string;
  mover: number | null;
  result: number | null;
  remark: string;
  legal: MoveView[];
  played: (MoveView & { number: string | null })[];
}

export interface MoveThoughts {
  text: string;
  prior: number;
  visits: number;
  value: number | null;
  proven: number | null;
}

export interface Thoughts {
  choice: string;
  value: number | null;
  moves: MoveThoughts[];
  simulations: number;
  seconds: number;
  proven: boolean;
  warning: string | null;
}

/** Blob's settings, as a file of house rules has them. */
export interface Rules {
  players: number;
  cards: number;
  points: { bonus: number; made_trick: number; missed_trick: number; penalty: number; zero_bid: number | null };
  trumps: string;
  forbidden_bid: boolean;
  rounds: string;
  repeat_one_card: boolean;
}

export interface DealtGame {
  rules: Rules;
  seed: number;
  you: number;
  rounds: string[][];
}

export interface PlayerView {
  bid: number | null;
  won: number;
  card: string | null;
  winning: boolean;
}

export interface RoundView {
  number: number;
  cards: number;
  trump: string | null;
  turned: string | null;
  dealer: number;
  players: PlayerView[];
  led: string | null;
  hand: string[];
}

export type Asked =
  | { kind: "turned" }
  | { kind: "hand"; cards: number; trump: string | null }
  | { kind: "bid" | "card"; place: number }
  | { kind: "over" };

export interface TableView {
  names: string[];
  you: number;
  rounds: number;
  round: RoundView | null;
  asked: Asked;
  options: string[];
  sheet: { cards: number; trump: string | null; scores: [bid: number, won: number, points: number][] }[];
  totals: number[];
  leaders: number[];
  decisions: number;
}

export interface ChoiceView {
  text: string;
  prior: number;
  points: number;
  lead: number;
  chance: number;
}

export interface Advice {
  choices: ChoiceView[];
  deals: number;
  warning: string | null;
}

export interface Verdict {
  round: RoundView;
  played: ChoiceView;
  best: ChoiceView;
  cost: number;
}
