import { openGames } from "./board/saved-board.js";
import { openTable } from "./cards/saved-table.js";
import { addOwnModel } from "./models/library.js";
import { attempt } from "./notice.js";

/** Opens a dropped file as what its name says that it is, and goes to its screen. Any other name is a model's. */
export function openFile(file: File): void {
  const extension = file.name.split(".").at(-1)?.toLowerCase() ?? "";
  if (["pgn", "fen", "epd", "sgf"].includes(extension)) {
    const game = extension === "sgf" ? "go" : "chess";
    attempt(`${file.name} cannot be opened`, async () => {
      await openGames(game, file);
      location.hash = game;
    });
  } else if (extension === "json") {
    attempt(`${file.name} cannot be opened`, async () => {
      await openTable(file);
      location.hash = "table";
    });
  } else {
    attempt("That file cannot be used as a model", async () => {
      const { game } = await addOwnModel(file);
      const staysAtTable = game === "blob" && location.hash === "#table";
      if (!staysAtTable) {
        location.hash = game;
      }
    });
  }
}
