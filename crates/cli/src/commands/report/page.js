for (const game of document.querySelectorAll(".game")) {
  const slider = game.querySelector("input");
  const show = () => game.querySelectorAll("pre").forEach((frame, index) => {
    frame.classList.toggle("shown", index === slider.valueAsNumber);
  });
  slider.addEventListener("input", show);
  for (const button of game.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      slider.valueAsNumber += Number(button.dataset.step);
      show();
    });
  }
  show();
}
