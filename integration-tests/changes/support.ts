export const SITE_CSS = `:root { --ink: #222222; }
body { margin: 0; font: 18px sans-serif; color: var(--ink); background: #ffffff; }
header, main { padding: 24px; }
h1 { color: #222222; font-size: 40px; }
a { display: inline-block; padding: 16px; color: #003366; }
.button { background: #003366; color: #ffffff; }
`;

export function createPage(name, body = "") {
  return `<!doctype html>
<html lang="en">
<head>
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${name} | Lowtide</title>
<link rel="stylesheet" href="site.css">
</head>
<body>
<header><b>Lowtide</b> <a href="visit.html">Visit</a></header>
<main>
<h1>${name}</h1>
${body}
</main>
</body>
</html>
`;
}

export const SITE_FILES = {
  "index.html": createPage(
    "Pottery classes",
    '<p>Clay and tea are included.</p>\n<a class="button" href="visit.html">Book a wheel</a>\n<a class="button" href="visit.html">Buy a gift card</a>',
  ),
  "visit.html": createPage("Find us", "<p>On the north quay.</p>"),
  "site.css": SITE_CSS,
};
