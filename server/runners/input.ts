import { getRowWarnings } from "../../src/core/list-warnings";
import { type AssetRef, fromJson } from "../../src/core/values";
import type { inputImage, inputList, inputNodes, inputPage, inputText } from "../../src/nodes/input";
import type { Runner, RunnerMap } from "../engine/runner";
import { markInstant } from "../engine/runner";

const runInputText: Runner<typeof inputText> = markInstant(({ params: { text } }) => ({
  outputs: { output: { type: "text", text } },
}));

const runInputList: Runner<typeof inputList> = markInstant(({ params }) => {
  const flags = getRowWarnings(params.items);
  return {
    outputs: { output: { type: "list", items: params.items.map(fromJson) } },
    details: flags.length > 0 ? { flags } : undefined,
  };
});

const runInputImage: Runner<typeof inputImage> = markInstant(async ({ params, fonts, tools }) => {
  /** An SVG image cannot load external fonts, so the workflow's `fonts` must be embedded for its text to use them. */
  async function embedFonts(asset: string): Promise<string> {
    if (fonts.length === 0 || !asset.endsWith(".svg")) return asset;
    const [{ parseSvg, toMarkup }, { embedWorkflowFonts }] = await Promise.all([
      import("../images/svg"),
      import("../images/svg-fonts"),
    ]);
    const vector = parseSvg(await tools.assets.read(asset));
    const vectorWithFonts = await embedWorkflowFonts(vector, fonts, tools.assets);
    return vectorWithFonts === vector ? asset : tools.assets.put(Buffer.from(toMarkup(vectorWithFonts)), "svg");
  }

  const items = await Promise.all(
    params.assets.map(async ({ asset, name }) => ({ ...(await tools.images.describe(await embedFonts(asset))), name })),
  );
  const [firstItem] = items;
  return { outputs: { output: firstItem && items.length === 1 ? firstItem : { type: "list", items } } };
});

const runInputPage: Runner<typeof inputPage> = markInstant(({ params, tools }) => {
  const page = params.asset as AssetRef;
  tools.assets.verifyAsset(page.asset);
  return { outputs: { output: { type: "page", ...page } } };
});

export const inputRunners: RunnerMap<typeof inputNodes> = {
  "input-text": runInputText,
  "input-list": runInputList,
  "input-image": runInputImage,
  "input-page": runInputPage,
};
