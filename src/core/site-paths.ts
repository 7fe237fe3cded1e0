const PAGE_PATTERN = /\.x?html?$/i;
const TEXT_PATTERN =
  /\.(x?html?|css|s[ac]ss|less|[cm]?[jt]sx?|vue|svelte|astro|json|jsonld|webmanifest|map|svg|xml|txt|md|csv|ya?ml|toml|vtt)$/i;

/** The metadata files of Finder and Explorer. */
const OS_METADATA_PATTERN = /(^|\/)(__MACOSX(\/|$)|\._|(\.DS_Store|Thumbs\.db|desktop\.ini|Icon\r)$)/i;

/** Version control data, build caches and credentials. Each alternative matches one whole path segment. */
const EXCLUDED_NAMES = [
  String.raw`\.(git|hg|svn|jj)`,
  String.raw`\.(cache|parcel-cache|sass-cache|next|nuxt|svelte-kit|turbo|venv|yarn)`,
  String.raw`\.env(\.(?!(example|sample|template)$)[^/]*)?|[^/]+\.env|\.envrc|\.dev\.vars`,
  String.raw`\.(ssh|aws|npmrc|netrc|pypirc|htpasswd|git-credentials)|id_(rsa|dsa|ecdsa|ed25519)|[^/]+\.(pem|p12|pfx)`,
];
const EXCLUDED_PATTERN = new RegExp(`^(?:[^/]+/)*?(?:${EXCLUDED_NAMES.join("|")})(?:/|$)`, "i");

/** Dotfiles, server-side source and databases, which a web server does not send to a browser. */
const PRIVATE_PATTERN =
  /(^|\/)\.(?!well-known\/)|\.(php\d?|phtml|py|rb|cgi|pl|aspx?|jsp|sh|sql|sqlite3?|db|key|ini|conf|config|log)$|(^|\/)(credentials|secrets?|service-?account[^/]*)\.(json|ya?ml|toml)$/i;

export function isPagePath(path: string): boolean {
  return PAGE_PATTERN.test(path);
}

export function isTextPath(path: string): boolean {
  return TEXT_PATTERN.test(path);
}

export function isOsMetadataPath(path: string): boolean {
  return OS_METADATA_PATTERN.test(path);
}

/** If `path` is never part of a site, returns the file or directory that excludes it, such as `.env` or `.git/`. */
export function findExcludedPrefix(path: string): string | undefined {
  return EXCLUDED_PATTERN.exec(path)?.[0];
}

/** A private file is stored and exported with its site, but is never served to a page or sent to a model. */
export function isPrivatePath(path: string): boolean {
  return PRIVATE_PATTERN.test(path);
}

/** Whether the asset of a page value is a manifest of several files, as opposed to one HTML file. */
export function isSiteAsset(assetId: string): boolean {
  return assetId.endsWith(".site");
}
