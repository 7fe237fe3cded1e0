import { followSiteTutorial } from "./site";
import { runInStudio } from "./studio";
import { followWorkflowTutorial } from "./workflow";

const TUTORIALS = { site: followSiteTutorial, workflow: followWorkflowTutorial };

const selectedName = process.argv[2];
const selectedTutorials = Object.entries(TUTORIALS).filter(([name]) => name === (selectedName ?? name));
if (selectedTutorials.length === 0)
  throw new Error(`Unknown tutorial "${selectedName}". Use one of: ${Object.keys(TUTORIALS).join(", ")}.`);
for (const [name, followTutorial] of selectedTutorials) {
  await runInStudio(followTutorial);
  console.log(`The ${name} tutorial passed, and its screenshots are in docs/images.`);
}
