// Takes the measurements of sites.bench.ts on each site of a corpus. The server must be built.
// Usage: npx tsx benchmarks/corpus.ts <corpus directory> [site names]
import { join } from "node:path";
import { measureSite } from "./site-steps";
import { listCorpusSites, readSiteFiles } from "./static-site";

const [corpusDirectory, ...requestedNames] = process.argv.slice(2);
if (!corpusDirectory) throw new Error("Usage: npx tsx benchmarks/corpus.ts <corpus directory> [site names]");
for (const name of listCorpusSites(corpusDirectory, requestedNames))
  await measureSite(name, readSiteFiles(join(corpusDirectory, name)));
