import type { GetElement } from "./feedback-form";

/** Wires the divider and its three preset buttons. Returns a function that sets the percentage that shows Before. */
export function createSlider(getElement: GetElement): (percent: number) => void {
  const [stage, divider] = [getElement("stage"), getElement("divider")];
  const presetButtons = [...getElement("modes").querySelectorAll("button")];
  let position = 0;

  function setPosition(percent: number): void {
    position = Math.min(100, Math.max(0, percent));
    const mode = String(position === 0 || position === 100 ? position : 50);
    stage.style.setProperty("--position", `${position}%`);
    stage.dataset.mode = mode;
    divider.setAttribute("aria-valuenow", String(Math.round(position)));
    for (const button of presetButtons) button.setAttribute("aria-pressed", String(button.value === mode));
  }

  for (const button of presetButtons) button.onclick = (): void => setPosition(Number(button.value));
  // The divider is hidden at 0 and 100, so a drag or a key stops short of them.
  const moveDivider = (percent: number): void => setPosition(Math.min(99, Math.max(1, percent)));
  divider.onpointerdown = ({ pointerId }): void => divider.setPointerCapture(pointerId);
  divider.onpointermove = ({ pointerId, clientX }): void => {
    const { left, width } = stage.getBoundingClientRect();
    if (divider.hasPointerCapture(pointerId)) moveDivider((100 * (clientX - left)) / width);
  };
  divider.onkeydown = ({ key }): void => {
    if (key === "ArrowLeft" || key === "ArrowRight") moveDivider(position + (key === "ArrowLeft" ? -5 : 5));
  };
  return setPosition;
}
