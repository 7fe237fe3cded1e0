import type { z } from "zod";
import { uploadSchema } from "../../src/core/api/endpoints/assets";
import { acceptedJobSchema } from "../../src/core/api/endpoints/iterations";
import { errorResponseSchema } from "../../src/core/api/errors";
import { errorCodeSchema, errorInfoSchema } from "../../src/core/errors";
import { studioEventSchema } from "../../src/core/events";
import { captureSchema, findingKindSchema, findingSchema, screenshotSchema } from "../../src/core/iteration/capture";
import {
  cardSchema,
  chainFailureSchema,
  chainJobSchema,
  chainSchema,
  chainUpdateSchema,
  originalSchema,
  stageSchema,
} from "../../src/core/iteration/chain";
import { artifactsSchema, callRecordSchema, iterationNodeSchema, reviewSchema } from "../../src/core/iteration/record";
import { settingsEditsSchema, settingsSchema } from "../../src/core/iteration/settings";
import { capSchema, modelListSchema, providerListSchema, spendSchema } from "../../src/core/models";
import { dataValueSchema, fontSchema, valueSchema } from "../../src/core/values";
import { changeSchema } from "../../src/core/workflow/change";
import {
  blockSchema,
  edgeSchema,
  storedWorkflowSchema,
  workflowNodeSchema,
  workflowSchema,
} from "../../src/core/workflow/document";
import { workflowSummarySchema } from "../../src/core/workflow/library";
import { problemSchema } from "../../src/core/workflow/problem";
import {
  estimateSchema,
  resultSchema,
  runSchema,
  runSummarySchema,
  stepDetailsSchema,
  stepSchema,
  workflowResultsSchema,
} from "../../src/core/workflow/run";
import { nodeRemovalSchema, workflowVersionSchema } from "../../src/core/workflow/versions";

/** The schemas that the API documentation refers to by name. All others are written inline. */
export const NAMED_SCHEMAS: Record<string, z.ZodType> = {
  AcceptedJob: acceptedJobSchema,
  IterationNode: iterationNodeSchema,
  Settings: settingsSchema,
  SettingsEdits: settingsEditsSchema,
  Artifacts: artifactsSchema,
  CardArtifacts: cardSchema.shape.artifacts,
  CallRecord: callRecordSchema,
  Capture: captureSchema,
  Screenshot: screenshotSchema,
  Finding: findingSchema,
  FindingKind: findingKindSchema,
  Review: reviewSchema,
  Card: cardSchema,
  Original: originalSchema,
  Chain: chainSchema,
  ChainUpdate: chainUpdateSchema,
  ChainJob: chainJobSchema,
  Stage: stageSchema,
  ChainFailure: chainFailureSchema,
  Workflow: workflowSchema,
  StoredWorkflow: storedWorkflowSchema,
  WorkflowNode: workflowNodeSchema,
  Edge: edgeSchema,
  ContextBlock: blockSchema,
  Font: fontSchema,
  WorkflowSummary: workflowSummarySchema,
  WorkflowVersion: workflowVersionSchema,
  NodeRemoval: nodeRemovalSchema,
  Change: changeSchema,
  Run: runSchema,
  RunSummary: runSummarySchema,
  Step: stepSchema,
  StepDetails: stepDetailsSchema,
  Value: valueSchema,
  Json: dataValueSchema.shape.data,
  Result: resultSchema,
  WorkflowResults: workflowResultsSchema,
  Estimate: estimateSchema,
  Problem: problemSchema,
  Spend: spendSchema,
  Cap: capSchema,
  Upload: uploadSchema,
  ModelList: modelListSchema,
  ProviderList: providerListSchema,
  StudioEvent: studioEventSchema,
  ErrorResponse: errorResponseSchema,
  ErrorInfo: errorInfoSchema,
  ErrorCode: errorCodeSchema,
};
