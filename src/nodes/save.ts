import { z } from "zod";
import { createLineField } from "../core/workflow/fields";
import { defineNode } from "../core/workflow/node-definition";
import { ANY_TYPE } from "../core/workflow/ports";

export const save = defineNode({
  type: "save",
  version: 1,
  family: "save",
  label: "Save",
  summary: "Writes what arrives into the run's folder under exports/.",
  icon: "save",
  view: "files",
  alwaysRuns: true,
  params: z.object({
    name: createLineField("File name", "", {
      placeholder: "The file's own, or the workflow's",
      help: "Without the extension. Items that would share a name are numbered.",
    }),
  }),
  getInputPorts: () => [{ id: "input", label: "Input", types: ANY_TYPE, cardinality: "either" }],
  getOutputPorts: () => [],
});

export const saveNodes = [save] as const;
