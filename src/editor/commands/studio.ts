import {
  FileText,
  History,
  House,
  Images,
  Keyboard,
  LayoutTemplate,
  Map as MapIcon,
  Maximize,
  Minus,
  Play,
  Plus,
  ScanSearch,
  Settings,
  SlidersHorizontal,
  Sparkles,
  Square,
  StepForward,
} from "lucide-react";
import { flushSave } from "../autosave/autosave";
import { getSingleSelection } from "../document/selection";
import { useResults } from "../results/result-store";
import { isRunActive, runFrom, startRun, stopRun } from "../results/run-actions";
import { canvasApi } from "../session/canvas-api";
import { navigateTo } from "../session/route";
import { showSettings } from "../session/settings-dialog";
import { togglePanel, useView } from "../session/view";
import type { Command } from "./command";
import { hasOneSelectedNode, hasSelection } from "./editing";

const ZOOM_FACTOR = 1.25;
const FIELD_SELECTOR = "textarea, input:not([type=hidden]), select, [contenteditable=true]";

const MAX_FOCUS_RETRY_FRAMES = 120;

/** Retries on each frame, because the inspector renders the selected node with a delay. */
function focusSettings(nodeId: string, remainingFrames = MAX_FOCUS_RETRY_FRAMES): void {
  const tabPanel = document.querySelector<HTMLElement>(
    `[data-showing="node ${CSS.escape(nodeId)}"] [role=tabpanel]:not([hidden])`,
  );
  if (tabPanel) (tabPanel.querySelector<HTMLElement>(FIELD_SELECTOR) ?? tabPanel).focus();
  else if (remainingFrames > 0) requestAnimationFrame(() => focusSettings(nodeId, remainingFrames - 1));
}

function editSelection(): void {
  const element = getSingleSelection();
  if (element?.part === "node") focusSettings(element.id);
  else if (element) useView.setState({ editedElement: element });
  else document.querySelector<HTMLElement>("[data-showing] button")?.focus();
}

const isRunning = (): boolean => isRunActive(useResults.getState().run);
const NAVIGATION_DEFAULTS = { section: "Move about" } as const;
const STUDIO_DEFAULTS = { section: "Studio" } as const;

export const studioCommands = {
  settingsOfSelection: {
    section: "Select",
    label: "Go to its settings; Esc comes back",
    icon: SlidersHorizontal,
    keys: ["Enter"],
    shortcutScope: "canvas",
    isShortcutOnly: true,
    run: editSelection,
  },

  fitAll: {
    ...NAVIGATION_DEFAULTS,
    label: "Fit everything",
    icon: Maximize,
    keys: ["Shift+1"],
    run: () => canvasApi.fitView("all"),
  },
  fitSelection: {
    ...NAVIGATION_DEFAULTS,
    label: "Fit the selection",
    icon: ScanSearch,
    keys: ["Shift+2"],
    isEnabled: () => hasSelection() || useView.getState().selectedCard !== null,
    run: () => canvasApi.fitView("selection"),
  },
  actualSize: {
    ...NAVIGATION_DEFAULTS,
    label: "Zoom to 100%",
    keys: ["Shift+0", "Mod+0"],
    run: () => canvasApi.zoomTo(() => 1),
  },
  zoomIn: {
    ...NAVIGATION_DEFAULTS,
    label: "Zoom in",
    icon: Plus,
    keys: ["+", "=", "Mod++", "Mod+="],
    run: () => canvasApi.zoomTo((zoom) => zoom * ZOOM_FACTOR),
  },
  zoomOut: {
    ...NAVIGATION_DEFAULTS,
    label: "Zoom out",
    icon: Minus,
    keys: ["-", "Mod+-"],
    run: () => canvasApi.zoomTo((zoom) => zoom / ZOOM_FACTOR),
  },
  minimap: {
    ...NAVIGATION_DEFAULTS,
    label: "Minimap",
    icon: MapIcon,
    keys: ["M"],
    run: () => useView.setState(({ isMinimapVisible }) => ({ isMinimapVisible: !isMinimapVisible })),
  },

  run: {
    section: "Run",
    label: "Run",
    icon: Play,
    keys: ["Mod+Enter"],
    isEnabled: () => !isRunning(),
    run: () => startRun(),
  },
  runFrom: {
    section: "Run",
    label: "Run from here",
    icon: StepForward,
    keys: ["Alt+Enter"],
    isInSelectionMenu: true,
    isEnabled: hasOneSelectedNode,
    run: () => runFrom(useView.getState().selectedNodeIds[0] ?? ""),
  },
  stop: { section: "Run", label: "Stop", icon: Square, keys: ["Mod+."], isEnabled: isRunning, run: stopRun },

  search: {
    ...STUDIO_DEFAULTS,
    label: "Search nodes and commands",
    keys: ["Mod+K"],
    isShortcutOnly: true,
    run: () => useView.setState({ search: { scope: "all" } }),
  },
  palette: { ...STUDIO_DEFAULTS, label: "Nodes", icon: Plus, run: () => togglePanel("palette") },
  templates: { ...STUDIO_DEFAULTS, label: "Templates", icon: LayoutTemplate, run: () => togglePanel("templates") },
  context: { ...STUDIO_DEFAULTS, label: "Context", icon: FileText, run: () => togglePanel("context") },
  history: { ...STUDIO_DEFAULTS, label: "History", icon: History, run: () => togglePanel("history") },
  gallery: { ...STUDIO_DEFAULTS, label: "Gallery", icon: Images, run: () => togglePanel("gallery") },
  ask: { ...STUDIO_DEFAULTS, label: "Ask", icon: Sparkles, run: () => togglePanel("ask") },
  save: {
    ...STUDIO_DEFAULTS,
    label: "Save now; it also saves by itself",
    keys: ["Mod+S"],
    isInPageView: true,
    isShortcutOnly: true,
    run: flushSave,
  },
  help: {
    ...STUDIO_DEFAULTS,
    label: "Shortcuts",
    icon: Keyboard,
    keys: ["?"],
    isInPageView: true,
    run: () => useView.setState({ isHelpOpen: true }),
  },
  settings: { ...STUDIO_DEFAULTS, label: "Settings", icon: Settings, run: () => showSettings() },
  home: { ...STUDIO_DEFAULTS, label: "All workflows", icon: House, run: () => navigateTo() },
} satisfies Record<string, Command>;
