import type { JSX } from "preact";

import { range, Select, Toggle } from "../controls.js";
import { houseRules } from "../wasm/rules.js";
import type { Rules } from "../wasm/types.js";

const TRUMPS = [
  ["rotation", "By rotation"],
  ["turned", "A turned card"],
] as const;
const ROUNDS = [
  ["down-up", "Down and up"],
  ["up-down", "Up and down"],
  ["down", "Down"],
  ["up", "Up"],
] as const;
const POINTS = [
  ["bonus", "Bonus for a made bid"],
  ["made_trick", "A trick, if bid made"],
  ["missed_trick", "A trick, if bid missed"],
  ["penalty", "Penalty a trick off"],
] as const;
const MOST_POINTS = 100;

function mostCards({ players, trumps }: Rules): number {
  return Math.floor((trumps === "turned" ? 51 : 52) / players);
}

function titleOf(setName: string): string {
  return setName.replace(/(^|_)(.)/g, (_, gap: string, letter: string) => (gap && " ") + letter.toUpperCase());
}

export function usualRules(players: number, cards: number): Rules {
  const [[, rules]] = houseRules();
  return { ...rules, players, cards };
}

/** The size of the table, a named set of house rules, and any changes to that. */
export function RulesForm({ rules, onChange }: { rules: Rules; onChange: (rules: Rules) => void }): JSX.Element {
  const { players, cards, points } = rules;
  const sets = houseRules().map(([name, set]) => [{ ...set, players, cards }, titleOf(name)] as const);
  const named = sets.find(([set]) => JSON.stringify(set) === JSON.stringify(rules))?.[0];
  const options = named === undefined ? [...sets, [rules, "Your own"] as const] : sets;

  function change(changes: Partial<Rules>): void {
    const changed = { ...rules, ...changes };
    onChange({ ...changed, cards: Math.min(changed.cards, mostCards(changed)) });
  }
  const changePoints = (changes: Partial<Rules["points"]>) => change({ points: { ...points, ...changes } });

  return (
    <div class="fields">
      <Select label="Players" options={range(3, 8)} value={players} onChange={(players) => change({ players })} />
      <Select
        label="Largest hand"
        options={range(1, mostCards(rules))}
        value={cards}
        onChange={(cards) => change({ cards })}
      />
      <div class="wide">
        <Select label="House rules" options={options} value={named ?? rules} onChange={change} />
      </div>
      <details class="wide">
        <summary>Change the rules</summary>
        <div class="fields">
          <Select<string>
            label="Trumps"
            options={TRUMPS}
            value={rules.trumps}
            onChange={(trumps) => change({ trumps })}
          />
          <Select<string>
            label="Rounds"
            options={ROUNDS}
            value={rules.rounds}
            onChange={(rounds) => change({ rounds })}
          />
          {POINTS.map(([setting, label]) => (
            <Select
              label={label}
              options={range(0, MOST_POINTS)}
              value={points[setting]}
              onChange={(value) => changePoints({ [setting]: value })}
            />
          ))}
          <Select<number | null>
            label="Bonus for a made zero"
            options={[[null, "The same"], ...range(0, MOST_POINTS)]}
            value={points.zero_bid}
            onChange={(value) => changePoints({ zero_bid: value })}
          />
          <div class="wide">
            <Toggle
              label="The dealer may not make the bids add up"
              checked={rules.forbidden_bid}
              onChange={(checked) => change({ forbidden_bid: checked })}
            />
            <Toggle
              label="Everyone deals a round of one card"
              checked={rules.repeat_one_card}
              onChange={(checked) => change({ repeat_one_card: checked })}
            />
          </div>
        </div>
      </details>
    </div>
  );
}
