import type { AgentLaunch, agentEndpoints } from "../../../src/core/api/endpoints/agents";
import { listPageRules } from "../../iteration/agents/page-rules";
import type { IterationServices } from "../../iteration/create-services";
import type { AgentBudget } from "../../jobs/agent-budget";
import { loadPage } from "../../sites/site";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { Handlers } from "../router";

interface Dependencies extends Pick<IterationServices, "agentEditor" | "cardNotes" | "creator" | "editor" | "queries"> {
  assets: AssetStore;
  agentBudget: AgentBudget;
  getLaunch(): AgentLaunch;
}

export function createAgentHandlers(dependencies: Dependencies): Handlers<typeof agentEndpoints> {
  const { agentEditor, cardNotes, creator, editor, queries, assets, agentBudget, getLaunch } = dependencies;
  return {
    getAgentLaunch: getLaunch,
    getAgentSpend: () => agentBudget.getSpend(),
    resetAgentSpend: () => {
      agentBudget.resetSpend();
      return agentBudget.getSpend();
    },
    createEmptyChain: async ({ body: { name, goal, ...start } }) => {
      const chainId = await creator.createChain(start, { overall_goal: goal }, name);
      // An empty patch starts the render of the Original, which the first edit needs.
      return queries.getChain(editor.patchChain(chainId, {}).id);
    },
    submitAgentEdit: async ({ chainId, cardId, body }, { req }) =>
      queries.getCard(await agentEditor.submitEdit(chainId, cardId, body, req.raw.signal)),
    getCardNotes: ({ chainId, cardId }) => cardNotes.getNotes(chainId, cardId),
    saveCardNotes: ({ chainId, cardId, body }) => {
      cardNotes.saveNotes(chainId, cardId, body);
      return {};
    },
    listPageRules: async ({ assetId, path, containing }) =>
      listPageRules(await loadPage(assets, assetId, path), containing),
  };
}
