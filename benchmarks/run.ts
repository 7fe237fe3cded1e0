import { readdirSync } from "node:fs";

const requestedNames = process.argv.slice(2);
for (const file of readdirSync(new URL(".", import.meta.url)).filter((name) => name.endsWith(".bench.ts"))) {
  const name = file.replace(".bench.ts", "");
  if (requestedNames.length > 0 && !requestedNames.includes(name)) continue;
  console.log(`\n${name}`);
  await import(`./${file}`);
}
