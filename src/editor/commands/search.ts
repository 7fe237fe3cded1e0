import { Unlink } from "lucide-react";
import { checkPortShape } from "../../core/workflow/connection-rules";
import { type Wire, workflowSchema } from "../../core/workflow/document";
import { analyzeWires } from "../../core/workflow/graph";
import type { GraphNode } from "../../core/workflow/graph-node";
import { getReachableNodeIds } from "../../core/workflow/plan";
import type { InputPort, OutputPort } from "../../core/workflow/ports";
import { nodeRegistry } from "../../nodes";
import { NODE_ICONS } from "../../ui/node-icons";
import { getCandidateWires } from "../document/connect";
import { useDocument } from "../document/document";
import { insertWorkflow } from "../document/insert";
import { addWire, removeWire } from "../document/wires";
import { FIRST_PORT_OFFSET, getNodeSize } from "../layout/node-bounds";
import { canvasApi } from "../session/canvas-api";
import { type PendingConnection, type SearchOptions, showNode } from "../session/view";
import { allCommands, type MenuCommand, toMenuCommand } from ".";
import { isAvailable } from "./command";
import { groupByFamily, type PaletteEntry, paletteEntries } from "./palette-entries";

export interface SearchResult extends MenuCommand {
  key: string;
  heading: string;
  id?: string;
  summary?: string;
}

/** A list is compatible with a single-value port, because a Fan-out is inserted between them. */
function arePortsCompatible(output: OutputPort, input: InputPort): boolean {
  const error = checkPortShape(output.shape, input);
  return !error || error.needsFanOut === true;
}

function getEntryNodes({ createWorkflow }: PaletteEntry): GraphNode[] {
  return [...analyzeWires(workflowSchema.parse(createWorkflow()), nodeRegistry).nodes.values()];
}

function canConnect(entryNodes: GraphNode[], { nodeId, port, side }: PendingConnection): boolean {
  const node = useDocument.getState().graph.nodes.get(nodeId);
  const [source, target] = side === "source" ? [node, entryNodes[0]] : [entryNodes.at(-1), node];
  const isRequestedPort = ({ id }: { id: string }): boolean => (port ?? id) === id;
  // Nearly every node has a secondary `input` port for text. Ignore it, or a text output would match all nodes.
  const isPrimaryPort = ({ id, secondary }: InputPort | OutputPort): boolean => !secondary || id !== "input";
  const outputs = source?.outputs.filter(side === "source" ? isRequestedPort : isPrimaryPort) ?? [];
  const inputs = target?.inputs.filter(side === "source" ? isPrimaryPort : isRequestedPort) ?? [];
  return outputs.some((output) => inputs.some((input) => arePortsCompatible(output, input)));
}

function getWireEnds({ source, sourceHandle, target, targetHandle }: Wire): PendingConnection[] {
  return [
    { nodeId: source, port: sourceHandle, side: "source" },
    { nodeId: target, port: targetHandle, side: "target" },
  ];
}

function insertEntry(entry: PaletteEntry, { screenPosition, connection, targetWire }: SearchOptions): void {
  const pointer = screenPosition && !targetWire ? canvasApi.toCanvasPosition(screenPosition) : undefined;
  const [node] = getEntryNodes(entry);
  // Align the new node's port with the position at which the wire was released.
  const topLeft = pointer && {
    x: pointer.x - (connection?.side === "target" && node ? getNodeSize(node).width : 0),
    y: pointer.y - FIRST_PORT_OFFSET,
  };
  insertWorkflow(entry.createWorkflow(), { position: topLeft, connection, targetWire });
}

function getPaletteResults(search: SearchOptions): SearchResult[] {
  const { connection, targetWire } = search;
  const connections = targetWire ? getWireEnds(targetWire) : connection ? [connection] : [];
  const compatibleEntries = paletteEntries.filter((entry) =>
    connections.every((connection) => canConnect(getEntryNodes(entry), connection)),
  );
  return groupByFamily(compatibleEntries).flatMap(([heading, entries]) =>
    entries.map((entry) => ({ ...entry, key: `add ${entry.id}`, heading, run: () => insertEntry(entry, search) })),
  );
}

/** Lists the wires that can be added from the node `sourceId`, and then its existing wires, for removal. */
function getWireResults(sourceId: string): SearchResult[] {
  const { graph } = useDocument.getState();
  const upstreamIds = getReachableNodeIds([sourceId], graph.wires, "upstream");
  const source = graph.nodes.get(sourceId);
  function describeWire(
    wire: Wire,
    target: GraphNode,
  ): Omit<SearchResult, "heading" | "run"> & { isCompatible: boolean } {
    const output = source?.outputs.find(({ id }) => id === wire.sourceHandle);
    const input = target.inputs.find(({ id }) => id === wire.targetHandle);
    return {
      key: Object.values(wire).join(),
      id: target.id,
      label: target.title,
      summary: `${output?.label} → ${input?.label}`,
      icon: target.definition && NODE_ICONS[target.definition.icon],
      isCompatible: Boolean(output && input && arePortsCompatible(output, input)),
    };
  }
  const targets = [...graph.nodes.values()].filter(({ id }) => !upstreamIds.has(id));
  const removalResults = targets.flatMap((target) =>
    target.wires
      .filter((wire) => wire.source === sourceId)
      .map((wire) => ({
        ...describeWire(wire, target),
        heading: "Unplug",
        label: `Unplug ${target.title}`,
        icon: Unlink,
        run: () => removeWire(wire),
      })),
  );
  const connectionResults = targets
    .flatMap((target) =>
      getCandidateWires(graph, { source: sourceId, target: target.id }).map((wire) => ({
        ...describeWire(wire, target),
        heading: "Wire to",
        run: () => addWire(wire),
      })),
    )
    .filter(({ isCompatible, key }) => isCompatible && removalResults.every((result) => result.key !== key));
  return [...connectionResults, ...removalResults];
}

function getNavigationResults(): SearchResult[] {
  return [...useDocument.getState().graph.nodes.values()].map(({ id, title, definition }) => ({
    key: `go ${id}`,
    heading: "In this workflow",
    label: `Go to ${title}`,
    summary: id,
    icon: definition && NODE_ICONS[definition.icon],
    run: () => showNode(id),
  }));
}

/** Returns all results for `search`, before they are filtered by a query. */
export function getSearchResults(search: SearchOptions): SearchResult[] {
  if (search.scope === "wires") return getWireResults(search.connection?.nodeId ?? "");
  if (search.scope === "nodes") return getPaletteResults(search);
  const commandResults = allCommands
    .filter((command) => !command.isShortcutOnly && isAvailable(command))
    .map((command) => ({ ...toMenuCommand(command), key: command.label, heading: "Commands" }));
  return [...getPaletteResults(search), ...commandResults, ...getNavigationResults()];
}
