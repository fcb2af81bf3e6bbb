// The part of cm-chessboard that the page uses. The package has no types of its own.

declare module "cm-chessboard" {
  export interface MoveInputEvent {
    type: "moveInputStarted" | "movingOverSquare" | "validateMoveInput" | "moveInputCanceled" | "moveInputFinished";
    squareFrom: string;
    squareTo?: string;
  }

  export interface ChessboardProps {
    position: string;
    orientation: "w" | "b";
    assetsUrl: string;
    style: { cssClass: string; pieces: { file: string }; animationDuration: number };
  }

  export class Chessboard {
    constructor(container: HTMLElement, props: ChessboardProps);
    setPosition(fen: string, animated: boolean): Promise<void>;
    enableMoveInput(handler: (event: MoveInputEvent) => boolean): void;
    destroy(): void;
  }
}
