/** An init script that blocks navigation and limits console output to `maxLines`. */
export function installPageRestrictions(maxLines: number, notePrefix: string): void {
  const logNote = console.debug;
  const apply = Reflect.apply;
  let lineCount = 0;
  const methods = console as unknown as Record<string, (...args: unknown[]) => void>;
  for (const name of ["log", "info", "warn", "error", "debug", "trace", "table", "dir"]) {
    const originalMethod = methods[name];
    // Allow `maxLines + 1` lines, so that the server can detect the truncation.
    methods[name] = (...args) => lineCount++ <= maxLines && originalMethod && apply(originalMethod, console, args);
  }

  if (window !== top) return;
  let hasReportedNavigation = false;
  navigation.addEventListener("navigate", (event) => {
    if (event.destination.sameDocument) return;
    event.preventDefault();
    const { url } = event.destination;
    const action = url === location.href ? "reload" : `go to ${url}`;
    if (!hasReportedNavigation) logNote(`${notePrefix}The page tries to ${action}, and was kept where it is.`);
    hasReportedNavigation = true;
  });
}
