import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const LOGO_URI = `data:image/svg+xml,${encodeURIComponent(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10"><circle cx="5" cy="5" r="5" fill="teal"/></svg>`)}`;

/** A site whose note is too faint to read. */
export const SITE_FILES = {
  "index.html": `<!doctype html>
<html lang="en">
<head>
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Quay Coffee</title>
<link rel="stylesheet" href="site.css">
</head>
<body>
<main>
<img alt="Quay" width="40" src="${LOGO_URI}">
<h1>Roasted on the quay</h1>
<p class="note">Open every day until the boats come in.</p>
<p class="price">A bag costs £12.</p>
</main>
</body>
</html>
`,
  "site.css": "h1 {\r\n  color: #123;\r\n}\r\n.note {\r\n  color: #ccc;\r\n}\r\n.unused {\r\n  margin: 0;\r\n}\r\n",
  "robots.txt": "User-agent: *\n",
};

export function writeFiles(directory, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content);
  }
}
