import { z } from "zod";
import { assetRefSchema } from "../core/values";
import { createTextField, defineField } from "../core/workflow/fields";
import { defineNode } from "../core/workflow/node-definition";
import { createListShape, createSingleShape } from "../core/workflow/ports";
import { createOutputPort } from "./ports";

export const inputText = defineNode({
  type: "input-text",
  version: 1,
  family: "input",
  label: "Text",
  summary: "Text that you type, passed on exactly as it is.",
  icon: "text",
  view: "text",
  params: z.object({ text: createTextField("Text", "", { templateMode: "raw", placeholder: "Type or paste" }) }),
  getInputPorts: () => [],
  getOutputPorts: () => [createOutputPort("Text", "text")],
});

export const inputList = defineNode({
  type: "input-list",
  version: 1,
  family: "input",
  label: "List",
  summary: "Lines of text, or the rows of a CSV, as a list.",
  icon: "list",
  view: "text",
  params: z.object({
    items: defineField(z.array(z.json()).default([]), {
      label: "Items",
      widget: "items",
      help: "Type, paste cells or open a spreadsheet. A column is named as {{input.column}} after a Fan-out.",
    }),
  }),
  getInputPorts: () => [],
  getOutputPorts({ items }) {
    if (items.length === 0) return [createOutputPort("Items", createListShape(createSingleShape("text", "data")))];
    if (items.every((item) => typeof item === "string"))
      return [createOutputPort("Items", createListShape(createSingleShape("text")))];
    const cells = items.flatMap((item) =>
      typeof item === "object" && item && !Array.isArray(item) ? Object.entries(item) : [],
    );
    const isFlatTable = cells.length > 0 && cells.every(([, cell]) => typeof cell !== "object");
    const fields = isFlatTable ? Object.fromEntries(cells.map(([name]) => [name, "string" as const])) : undefined;
    return [createOutputPort("Rows", createListShape({ ...createSingleShape("data"), fields }))];
  },
});

export const inputImage = defineNode({
  type: "input-image",
  version: 1,
  family: "input",
  label: "Image",
  summary: "An image of your own. Several give a list.",
  icon: "image",
  view: "image",
  params: z.object({ assets: defineField(z.array(assetRefSchema).default([]), { label: "Images", widget: "images" }) }),
  getInputPorts: () => [],
  getOutputPorts({ assets }) {
    if (assets.length === 1) return [createOutputPort("Image", "image")];
    return [
      createOutputPort(
        "Images",
        assets.length > 1 ? createListShape(createSingleShape("image")) : { types: ["image"] },
      ),
    ];
  },
  findSetupError: ({ assets }) => (assets.length === 0 ? "Drop or choose an image." : undefined),
});

export const inputPage = defineNode({
  type: "input-page",
  version: 1,
  family: "input",
  label: "Page",
  summary: "A web page of your own, or an HTML or SVG layout for Fill.",
  icon: "page",
  view: "image",
  params: z.object({ asset: defineField(assetRefSchema.optional(), { label: "Page", widget: "page" }) }),
  getInputPorts: () => [],
  getOutputPorts: () => [createOutputPort("Page", "page")],
  findSetupError: ({ asset }) => (asset ? undefined : "Drop, choose or paste a page."),
});

export const inputNodes = [inputText, inputList, inputImage, inputPage] as const;
