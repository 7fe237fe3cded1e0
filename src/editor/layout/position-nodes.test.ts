import fc from "fast-check";
import { expect, test } from "vitest";
import { buildWorkflowFile } from "../../../integration-tests/support/build-workflow";
import { createLogoWorkflow } from "../../../integration-tests/support/logo-workflow";
import { workflowSchema } from "../../core/workflow/document";
import { analyzeWires } from "../../core/workflow/graph";
import { nodeRegistry } from "../../nodes";
import { connectNodes } from "../document/connect";
import { getNodeRects, getNodeSize } from "./node-bounds";
import { positionNewNodes } from "./position-nodes";
import { doRectsOverlap, getBounds, translateShape } from "./rects";
import { getNodesBetween, getScopeRegions } from "./regions";

function computeLayout(file) {
  const workflow = positionNewNodes(workflowSchema.parse(file));
  const graph = analyzeWires(workflow, nodeRegistry);
  const boxes = Object.fromEntries(
    workflow.nodes.map(({ id, position }) => [id, { ...position, ...getNodeSize(graph.nodes.get(id)) }]),
  );
  const occupiedRects = workflow.nodes.flatMap(({ id, position }) =>
    getNodeRects(graph.nodes.get(id)).map((rect) => ({ id, ...translateShape(rect, position) })),
  );
  const overlappingPairs = occupiedRects.flatMap((a) =>
    occupiedRects.filter((b) => a.id < b.id && doRectsOverlap(a, b)).map((b) => `${a.id} ${b.id}`),
  );
  return { workflow, graph, boxes, overlappingPairs };
}

test("numbered branches are stacked in order between their Fan-out and Collect", () => {
  const nodes = { fan: "fanout", c: "shapes", a: "shapes", b: "shapes", all: "collect" };
  const { fan, a, b, c, all } = computeLayout(
    buildWorkflowFile(nodes, "fan.out[2] > c > all.in[2]", "fan.out[0] > a > all.in[0]", "fan.out[1] > b > all.in[1]"),
  ).boxes;
  expect([b.x, c.x, a.y, all.y]).toEqual([a.x, a.x, fan.y, fan.y]);
  expect(fan.x < a.x && a.x < all.x && a.y < b.y && b.y < c.y).toBe(true);
});

test("a wire that skips a node passes above it", () => {
  const nodes = { all: "collect", judge: "judge", router: "router" };
  const { all, judge, router } = computeLayout(
    buildWorkflowFile(nodes, "all > judge.images > router.selection", "all > router.candidates"),
  ).boxes;
  expect(router.y).toBe(all.y);
  expect(judge.y).toBeGreaterThan(all.y + 60);
});

test("a long workflow wraps to a second line without splitting a fan-out", () => {
  const { concepts, draw, all, look, save } = computeLayout(createLogoWorkflow()).boxes;
  expect([all.y, look.x, save.y]).toEqual([concepts.y, concepts.x, look.y]);
  expect(look.y).toBeGreaterThan(draw.y + draw.height);
});

test("a new node is placed beside its source without moving other nodes", () => {
  const { workflow } = computeLayout(createLogoWorkflow());
  const nodes = [...workflow.nodes, { id: "blur", type: "blur" }];
  const nextLayout = computeLayout({
    ...workflow,
    nodes,
    edges: [...workflow.edges, { source: "refine", target: "blur" }],
  });
  expect(nextLayout.workflow.nodes.slice(0, -1)).toEqual(workflow.nodes);
  expect([nextLayout.boxes.blur.x, nextLayout.overlappingPairs]).toEqual([nextLayout.boxes.save.x, []]);
});

test("in any workflow no nodes overlap, wires point right or to the next line, and a region contains only its own nodes", () => {
  const types = fc.array(
    fc.constantFrom("shapes", "blur", "fanout", "collect", "judge", "router", "iterate", "render", "save", "text"),
    { minLength: 2, maxLength: 14 },
  );
  const property = fc.property(
    types,
    fc.array(fc.tuple(fc.nat(), fc.nat()), { minLength: 8, maxLength: 24 }),
    (nodeTypes, pairs) => {
      let file = workflowSchema.parse({
        nodes: nodeTypes.map((type, index) => ({ id: `n${index}`, type })),
        edges: [],
      });
      for (const pair of pairs) {
        const [source, target] = pair.map((index) => `n${index % nodeTypes.length}`);
        file = connectNodes(file, { source, target }).workflow ?? file;
      }
      const { graph, boxes, overlappingPairs } = computeLayout(file);
      expect(overlappingPairs).toEqual([]);
      for (const memberIds of getScopeRegions(graph).values()) {
        const outline = getBounds(memberIds.map((id) => boxes[id]));
        const allowedIds = getNodesBetween(memberIds, memberIds, graph.wires);
        expect(
          Object.keys(boxes).filter((id) => !allowedIds.includes(id) && doRectsOverlap(boxes[id], outline)),
        ).toEqual([]);
      }
      for (const { source, target } of graph.wires) {
        const [from, to] = [boxes[source], boxes[target]];
        expect(to.x > from.x + from.width || to.y > from.y + from.height).toBe(true);
      }
    },
  );
  fc.assert(property, { seed: 5, numRuns: 100, endOnFailure: true });
});
