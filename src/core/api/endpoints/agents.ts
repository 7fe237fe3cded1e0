import { z } from "zod";
import { agentEditSchema } from "../../agents/agent-edit";
import { cardNotesSchema, openNotesSchema } from "../../agents/card-notes";
import { cardSchema, chainSchema } from "../../iteration/chain";
import { pagePathSchema } from "../../iteration/pages";
import { capSchema } from "../../models";
import { assetIdSchema } from "../../values";
import { type EndpointTable, emptyObjectSchema } from "../endpoint";

const chainParams = { chainId: z.string() };
const cardQuery = { cardId: z.string().optional().describe("A card of the chain. Without it, the Original is meant.") };

const agentLaunchSchema = z.object({
  command: z.string().describe("The path of Node."),
  args: z.array(z.string()),
  isWindows: z.boolean(),
  defaultRoot: z.string().describe("A `--root` for a client that does not start in a project's directory."),
});
export type AgentLaunch = z.output<typeof agentLaunchSchema>;

export const agentEndpoints = {
  getAgentLaunch: {
    method: "GET",
    path: "/agents/launch",
    summary: "Returns the command with which an MCP client reaches this workspace.",
    response: agentLaunchSchema,
  },
  getAgentSpend: {
    method: "GET",
    path: "/agents/spend",
    summary: "Returns what agents have spent since the last reset.",
    description:
      "All requests that name an `agent` count towards this one total. A call that would take it past the spending cap is refused.",
    response: capSchema,
  },
  resetAgentSpend: {
    method: "DELETE",
    path: "/agents/spend",
    summary: "Resets that total, so that agents can spend up to the cap again.",
    response: capSchema,
  },
  createEmptyChain: {
    method: "POST",
    path: "/agents/chains",
    summary: "Creates a chain that has only its Original, and a workflow that shows it. No model is called.",
    body: z.strictObject({
      page: assetIdSchema,
      path: pagePathSchema.optional().describe("The page of the site to start on. It defaults to the entry page."),
      name: z.string().max(200).optional().describe("The workflow's name. It defaults to the page's title."),
      goal: z.string().max(20_000).default("").describe("What the page is for, if the designer has said so."),
    }),
    response: chainSchema,
  },
  submitAgentEdit: {
    method: "POST",
    path: "/chains/:chainId/agent-edit",
    summary: "Makes the next card from an agent's edits, if they pass the checks of a model's reply.",
    description:
      "No model is called. A rejection is a `bad-reply` error that gives the reason, and it leaves the chain as it was. Closing the connection stops the checks.",
    params: chainParams,
    query: cardQuery,
    body: agentEditSchema,
    response: cardSchema,
    changesWorkflow: true,
  },
  getCardNotes: {
    method: "GET",
    path: "/chains/:chainId/notes",
    summary:
      "Returns the unsent request and comments on a card, with those of clients, and the locks that hold for its next step.",
    params: chainParams,
    query: cardQuery,
    response: openNotesSchema,
  },
  saveCardNotes: {
    method: "PUT",
    path: "/chains/:chainId/notes",
    summary: "Stores the unsent request, comments and locks of a card, for agents.",
    description: "The studio sends them as the designer writes them.",
    params: chainParams,
    query: cardQuery,
    body: cardNotesSchema,
    response: emptyObjectSchema,
  },
  listPageRules: {
    method: "GET",
    path: "/assets/:assetId/rules",
    summary: "Returns the CSS rules that can apply to a page, at any width and in any state, by file.",
    params: { assetId: z.string() },
    query: {
      path: pagePathSchema.optional().describe("The page. It defaults to the entry page."),
      containing: z.string().optional().describe("Keeps only the rules that contain this text, such as `.navbar`."),
    },
    response: z.array(z.object({ path: z.string(), css: z.string() })),
  },
} as const satisfies EndpointTable;
