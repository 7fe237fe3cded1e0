import { createSiteFiles } from "./generated-site";
import { measureSite } from "./site-steps";

await measureSite("Plain site", await createSiteFiles({ hasEffects: false }));
await measureSite("Site with scroll effects", await createSiteFiles({ hasEffects: true }));
