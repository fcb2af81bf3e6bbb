/** The limits of a search, which ends at whichever comes first. */
export interface Effort {
  simulations: number;
  seconds: number;
  /** Above 0 the move is drawn from the search's policy, and is not always its best. */
  temperature: number;
  /** Whether it starts from nothing. Otherwise a hint would make a weak level stronger. */
  afresh: boolean;
}

const UNLIMITED = 2 ** 32 - 1;

export const LEVELS = {
  Beginner: { simulations: 1, seconds: 1, temperature: 1, afresh: true },
  Casual: { simulations: 16, seconds: 1, temperature: 0.5, afresh: true },
  Club: { simulations: 200, seconds: 1, temperature: 0.15, afresh: true },
  Strong: { simulations: UNLIMITED, seconds: 1, temperature: 0, afresh: false },
  Strongest: { simulations: UNLIMITED, seconds: 5, temperature: 0, afresh: false },
} satisfies Record<string, Effort>;

export type LevelName = keyof typeof LEVELS;

export const HINT: Effort = LEVELS.Strong;
/** Analysis ends by itself, so that an open page does not drain a battery. */
export const ANALYSIS: Effort = { ...LEVELS.Strong, seconds: 20 };
