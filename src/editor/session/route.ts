import { create } from "zustand";

interface Route {
  /** Undefined on the home screen. */
  workflowId: string | undefined;
  /** Whether the workflow is shown as its form. */
  isForm: boolean;
  /** Is called once the workflow is on screen. */
  onOpen: (() => void) | undefined;
}

function parseLocation(): Route {
  const [, workflowId, formSuffix] = /^\/w\/([^/]+)(\/form\/?$)?/.exec(location.pathname) ?? [];
  return { workflowId, isForm: formSuffix !== undefined, onOpen: undefined };
}

export const useRoute = create(parseLocation);

addEventListener("popstate", () => useRoute.setState(parseLocation()));

/** Opens the workflow `workflowId`, or the home screen if it is undefined. */
export function navigateTo(workflowId?: string, onOpen?: () => void): void {
  history.pushState(null, "", workflowId ? `/w/${workflowId}` : "/");
  useRoute.setState({ workflowId, isForm: false, onOpen });
}

function getViewKey(workflowId: string): string {
  return `burnish.last-view.${workflowId}`;
}

/** Returns the URL of the view in which this browser last showed the workflow. */
export function getLastViewUrl(workflowId: string): string {
  return `/w/${workflowId}${localStorage.getItem(getViewKey(workflowId)) === "form" ? "/form" : ""}`;
}

export function navigateToLastView(workflowId: string): void {
  history.pushState(null, "", getLastViewUrl(workflowId));
  useRoute.setState(parseLocation());
}

export function navigateToView(workflowId: string, view: "canvas" | "form"): void {
  localStorage.setItem(getViewKey(workflowId), view);
  navigateToLastView(workflowId);
}
