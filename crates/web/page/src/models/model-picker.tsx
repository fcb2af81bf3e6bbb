import type { JSX } from "preact";

import { Select } from "../controls.js";
import { TITLES } from "../games.js";
import type { GameName } from "../wasm/types.js";
import { choose, labelOf, useChosenModel, useModels } from "./library.js";

export function ModelPicker({ game }: { game: GameName }): JSX.Element {
  const chosen = useChosenModel(game);
  const models = useModels().filter((model) => model.game === game);
  if (chosen === undefined) {
    return <p class="warning">This site has no model for {TITLES[game]}. Drop a model file on the page.</p>;
  }
  const options = models.map((model) => [model, labelOf(model)] as const);
  return <Select label="Model" options={options} value={chosen} onChange={choose} />;
}
