import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { generateNodeReference } from "../src/nodes/reference";
import { generateOpenApiDocument } from "./api-docs/openapi";
import { updateApiReference } from "./api-docs/reference";

writeFileSync("docs/reference/nodes.md", generateNodeReference());
writeFileSync("docs/reference/api.md", updateApiReference(readFileSync("docs/reference/api.md", "utf8")));
writeFileSync("docs/reference/openapi.json", generateOpenApiDocument());
execSync("npx biome format --write docs/reference/openapi.json", { stdio: "inherit" });
