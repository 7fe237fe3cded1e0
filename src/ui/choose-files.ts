/** Opens the system's file chooser. Resolves to an empty array if the user cancels. */
export function chooseFiles(options: {
  accept?: string;
  multiple?: boolean;
  webkitdirectory?: boolean;
}): Promise<File[]> {
  const input = Object.assign(document.createElement("input"), { type: "file", ...options });
  return new Promise((resolve) => {
    input.onchange = input.oncancel = (): void => resolve([...(input.files ?? [])]);
    input.click();
  });
}
