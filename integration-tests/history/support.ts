import { waitForCanvas } from "../support/canvas";

export const pressUndo = (page) => page.keyboard.press("ControlOrMeta+z");
export const pressRedo = (page) => page.keyboard.press("ControlOrMeta+Shift+z");
export const findNode = ({ nodes }, nodeId) => nodes.find(({ id }) => id === nodeId);

export async function openSecondTab(page, url = page.url()) {
  const tab = await page.context().newPage();
  await tab.goto(url);
  await waitForCanvas(tab);
  return tab;
}

/** Reloads the page, which clears its undo history, and returns the History panel on the tab named `tabName`. */
export async function reloadIntoHistory(page, tabName) {
  await page.getByText("Saved", { exact: true }).waitFor();
  await page.reload();
  await waitForCanvas(page);
  await page.getByRole("button", { name: "History", exact: true }).click();
  await page.getByRole("tab", { name: tabName }).click();
  return page.getByRole("tabpanel", { name: tabName });
}
