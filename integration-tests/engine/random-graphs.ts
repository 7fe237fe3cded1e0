import fc from "fast-check";

/** Returns the reply to `prompt`, or undefined for a failure. The fake server and `evaluateProgram` both use it. */
export function createReply(prompt, salt) {
  const hash = [...prompt].reduce((sum, char) => (sum * 31 + char.charCodeAt(0)) % 1_000_003, salt);
  if (hash % 7 === 0) return undefined;
  return {
    text: `w${hash}`,
    delayMs: hash % 4,
    data: {
      items: ["p", "q", "p"].slice(0, hash % 4),
      score: hash % 100,
      winner: hash % 3,
      refinement: `r${hash}`,
    },
  };
}

/**
 * A program is a list of statements, each of which reads the earlier values at `a` and `b` and produces one
 * more. Bodies also read the values outside them, so that the graph is not a tree.
 */
export const programArbitrary = fc.letrec((tie) => {
  const operands = { a: fc.nat(5), b: fc.nat(5) };
  const createStatement = (op, fields = {}) => fc.record({ op: fc.constant(op), ...operands, ...fields });
  const reducer = fc.constantFrom("join", "route");
  return {
    body: fc.array(tie("statement"), { minLength: 1, maxLength: 3 }),
    statement: fc.oneof(
      { maxDepth: 2, depthIdentifier: "scope" },
      createStatement("write"),
      createStatement("compose"),
      createStatement("each", { count: fc.constantFrom(undefined, 2), body: tie("body"), reducer }),
      createStatement("numbered", { bodies: fc.array(tie("body"), { minLength: 1, maxLength: 2 }), reducer }),
      createStatement("loop", { rounds: fc.integer({ min: 1, max: 3 }), body: tie("body") }),
    ),
  };
}).body;

const getFromEnd = (values, offset) => values.at(-1 - (offset % values.length));
/** The first operand is produced inside the body, because a node that reads only `outerValues` is outside the scope. */
const getOperands = (values, outerValues, a, b) => [
  getFromEnd(values.slice(outerValues.length - 1), a),
  getFromEnd(values, b),
];
const OUTPUT_SCHEMA = { items: ["string"], score: "number", winner: "number", refinement: "string" };

/** Each node's id is its statement's index path, so that step keys match those of `evaluateProgram`. */
export function toWorkflow(program) {
  const nodes = [{ id: "seed", type: "input-text", data: { text: "seed" } }];
  const edges = [];
  function addNode(id, type, data, inputs) {
    nodes.push({ id, type, data });
    for (const [targetHandle, [source, sourceHandle]] of inputs)
      edges.push({ source, sourceHandle, target: id, targetHandle });
    return [id, "output"];
  }
  const toInputWires = (...outputs) => [...new Set(outputs)].map((output) => ["input", output]);
  const addWriteNode = (id, sources, outputSchema = {}) =>
    addNode(id, "text", { prompt: id, outputSchema }, toInputWires(...sources));
  const addComposeNode = (id, sources) => addNode(id, "compose", { template: id }, toInputWires(...sources));
  /** Appends a node that also reads `entry`, so that the body's output is inside the scope. */
  const addScopeBody = (body, id, values, entry) =>
    addComposeNode(`${id}-end`, [addStatements(body, id, [...values, entry]), entry]);

  function addStatements(body, prefix, outerValues) {
    const values = [...outerValues];
    for (const [index, { op, a, b, ...fields }] of body.entries()) {
      const id = `${prefix}-${index}`;
      const sources = getOperands(values, outerValues, a, b);
      const addReducer = (list) => {
        if (fields.reducer === "join") return addComposeNode(id, [list]);
        addNode(id, "router", {}, [
          ["candidates", list],
          ["selection", addWriteNode(`${id}-pick`, [list], OUTPUT_SCHEMA)],
        ]);
        return [id, "winner"];
      };
      const addFanOut = () => {
        if (fields.count)
          addNode(`${id}-fan`, "fanout", { mode: "count", count: fields.count }, toInputWires(sources[0]));
        else addNode(`${id}-fan`, "fanout", {}, toInputWires(addWriteNode(`${id}-list`, [sources[0]], OUTPUT_SCHEMA)));
      };
      if (op === "write") values.push(addWriteNode(id, sources));
      else if (op === "compose") values.push(addComposeNode(id, sources));
      else if (op === "each") {
        addFanOut();
        values.push(
          addReducer(
            addNode(`${id}-all`, "collect", {}, [
              ["each", addScopeBody(fields.body, id, values, [`${id}-fan`, "each"])],
            ]),
          ),
        );
      } else if (op === "numbered") {
        addFanOut();
        const branchWires = fields.bodies.map((branchBody, itemIndex) => [
          `in[${itemIndex}]`,
          addScopeBody(branchBody, `${id}-b${itemIndex}`, values, [`${id}-fan`, `out[${itemIndex}]`]),
        ]);
        values.push(addReducer(addNode(`${id}-all`, "collect", {}, branchWires)));
      } else {
        addNode(`${id}-loop`, "loop", { maxRounds: fields.rounds }, toInputWires(sources[0]));
        const value = addScopeBody(fields.body, id, [...values, [`${id}-loop`, "feedback"]], [`${id}-loop`, "value"]);
        const verdict = addWriteNode(`${id}-rate`, [value], OUTPUT_SCHEMA);
        values.push(
          addNode(id, "until", { threshold: 70 }, [
            ["value", value],
            ["verdict", verdict],
          ]),
        );
      }
    }
    return values.at(-1);
  }
  addStatements(program, "n", [["seed", "output"]]);
  return { nodes, edges };
}

/**
 * Evaluates `program` sequentially, with none of the product's code. Returns the output of every step
 * that has one, by `path@node`. Values are boxed, as `{ value }`, and a missing value is an empty box.
 */
export function evaluateProgram(program, salt) {
  const outputsByStepKey = { "@seed": "seed" };
  const formatValue = (value) =>
    Array.isArray(value)
      ? value.flatMap((item, itemIndex) => (item === null ? [] : [`[${itemIndex}] ${item}`])).join("\n")
      : value;

  function evaluateBody(body, prefix, outerValues, path) {
    const recordOutput = (id, value, stepPath = path) => {
      if (value !== undefined) outputsByStepKey[`${stepPath.join(".")}@${id}`] = value;
      return { value };
    };
    const buildPrompt = (id, sources) => {
      if (sources.some(({ value }) => value === undefined || (Array.isArray(value) && value.length === 0)))
        return undefined;
      return [id, ...[...new Set(sources)].map(({ value }) => formatValue(value))].filter(Boolean).join("\n\n");
    };
    const evaluateWrite = (id, sources, replyField, stepPath = path) => {
      const prompt = buildPrompt(id, sources);
      return recordOutput(id, prompt && createReply(prompt, salt)?.[replyField], stepPath);
    };
    const evaluateScopeBody = (innerBody, id, values, entry, stepPath) =>
      recordOutput(
        `${id}-end`,
        buildPrompt(`${id}-end`, [evaluateBody(innerBody, id, [...values, entry], stepPath), entry]),
        stepPath,
      );

    const values = [...outerValues];
    for (const [index, { op, a, b, ...fields }] of body.entries()) {
      const id = `${prefix}-${index}`;
      const sources = getOperands(values, outerValues, a, b);
      const reduceBranches = (branchOutputs) => {
        const items = branchOutputs?.map(({ value }) => value ?? null);
        const list = recordOutput(
          `${id}-all`,
          items?.length > 0 && items.every((item) => item === null) ? undefined : items,
        );
        if (fields.reducer === "join") return recordOutput(id, buildPrompt(id, [list]));
        return recordOutput(id, list.value?.[evaluateWrite(`${id}-pick`, [list], "data").value?.winner] ?? undefined);
      };
      const getFanOutItems = () => {
        if (!fields.count) return evaluateWrite(`${id}-list`, [sources[0]], "data").value?.items;
        return sources[0].value === undefined ? undefined : Array(fields.count).fill(sources[0].value);
      };
      if (op === "write") values.push(evaluateWrite(id, sources, "text"));
      else if (op === "compose") values.push(recordOutput(id, buildPrompt(id, sources)));
      else if (op === "each")
        values.push(
          reduceBranches(
            getFanOutItems()?.map((value, itemIndex) =>
              evaluateScopeBody(fields.body, id, values, { value }, [...path, itemIndex]),
            ),
          ),
        );
      else if (op === "numbered") {
        const items = getFanOutItems();
        values.push(
          reduceBranches(
            fields.bodies.map((branchBody, itemIndex) =>
              evaluateScopeBody(branchBody, `${id}-b${itemIndex}`, values, { value: items?.[itemIndex] }, path),
            ),
          ),
        );
      } else {
        let [currentValue, feedback, bestRound] = [sources[0].value, "", undefined];
        for (let round = 0; currentValue !== undefined && round < fields.rounds; round++) {
          const stepPath = [...path, round];
          const roundOutput = evaluateScopeBody(
            fields.body,
            id,
            [...values, { value: feedback }],
            { value: currentValue },
            stepPath,
          );
          const verdict = evaluateWrite(`${id}-rate`, [roundOutput], "data", stepPath).value;
          if (verdict && !(bestRound?.score >= verdict.score))
            bestRound = { score: verdict.score, value: roundOutput.value };
          [currentValue, feedback] = verdict?.score < 70 ? [roundOutput.value, verdict.refinement] : [];
        }
        values.push(recordOutput(id, bestRound?.value));
      }
    }
    return values.at(-1);
  }
  evaluateBody(program, "n", [{ value: "seed" }], []);
  return outputsByStepKey;
}
