/** The opening and closing delimiters differ, so adjacent text cannot combine with a token to form another token. */
const TOKEN_PATTERN = /\[\[asset-\d+\]\]/g;

const SUBSTITUTABLE_PATTERN = new RegExp(
  [
    // Literal text in the form of a token is substituted too, or `restoreAssets` would replace it with an asset.
    TOKEN_PATTERN.source,
    // Mail programs and Inkscape wrap base64 into lines.
    /data:[\w./+;=-]{0,100};base64,[\w+/=%]+(?:(?:\r?\n[ \t]*|&#10;)[\w+/=%]{4}[\w+/=%]*)*/.source,
    /(?<=")data:[\w/+.-]{3,40}[;,][^"]*(?=")/.source,
    /(?<=')data:[\w/+.-]{3,40}[;,][^']*(?=')/.source,
    /(?<=url\()data:[^)]*/.source,
    /(?<=\sd=")[^"<>]{1000}[^"<>]*/.source,
  ].join("|"),
  "gi",
);

const CODE_ELEMENT_PATTERN = /(<(style|script)\b[^<>]*>)([\s\S]*?)(?=<\/\2|$)/gi;
/**
 * The first group retains the end of a preceding license comment. Without it, the token would appear to be commented
 * out.
 */
const LONG_LINES_PATTERN = /^([ \t]*\*\/)?(.{400}.*(?:\r?\n.{400}.*)*)/gm;

const MIN_URI_LENGTH = 100;
/** A shorter minified block is probably the page's own code, which the model must be able to edit. */
const MIN_BLOCK_LENGTH = 8_000;

export interface SubstitutedAsset {
  token: string;
  content: string;
}

/**
 * Replaces data URIs and large minified blocks with short tokens, and restores them exactly. Equal content shares a
 * token.
 */
export class AssetSubstitution {
  readonly #tokensByContent = new Map<string, string>();
  readonly #contentsByToken = new Map<string, string>();

  /** By default, tokens are numbered in the order of their first use. `keepsCode` leaves minified code as it is. */
  constructor(private readonly options: { keepsCode?: boolean; getTokenNumber?(content: string): number } = {}) {}

  substituteAssets(text: string): string {
    const textWithTokens = text.replace(SUBSTITUTABLE_PATTERN, (match) =>
      match.length >= MIN_URI_LENGTH || match.startsWith("[[") ? this.add(match) : this.#escapeLiteralTokens(match),
    );
    if (this.options.keepsCode) return textWithTokens;
    return textWithTokens.replace(
      CODE_ELEMENT_PATTERN,
      (_, tag: string, __, code: string) => tag + this.#substituteMinifiedCode(code),
    );
  }

  /** `overrides` maps a token to the content that replaces its registered content. */
  restoreAssets(text: string, overrides?: ReadonlyMap<string, string>): string {
    return text.replace(TOKEN_PATTERN, (token) => overrides?.get(token) ?? this.#contentsByToken.get(token) ?? token);
  }

  /** Registers `content` and returns its token. */
  add(content: string): string {
    const tokenNumber = this.options.getTokenNumber?.(content) ?? this.#tokensByContent.size + 1;
    const token = this.#tokensByContent.get(content) ?? `[[asset-${tokenNumber}]]`;
    this.#tokensByContent.set(content, token);
    this.#contentsByToken.set(token, content);
    return token;
  }

  /** Returns the distinct registered tokens in `text`, with their content. */
  findAssetsIn(text: string): SubstitutedAsset[] {
    return [...new Set(text.match(TOKEN_PATTERN))].flatMap((token) => {
      const content = this.#contentsByToken.get(token);
      return content === undefined ? [] : [{ token, content }];
    });
  }

  /** Returns the tokens in `text` that are not registered. */
  findUnknownTokens(text: string): string[] {
    return [...new Set(text.match(TOKEN_PATTERN))].filter((token) => !this.#contentsByToken.has(token));
  }

  #substituteMinifiedCode(code: string): string {
    return code.replace(LONG_LINES_PATTERN, (lines, commentEnd: string | undefined, block: string) =>
      block.length < MIN_BLOCK_LENGTH ? lines : `${commentEnd ?? ""}${this.add(this.restoreAssets(block))}`,
    );
  }

  #escapeLiteralTokens(text: string): string {
    return text.replace(TOKEN_PATTERN, (literalToken) => this.add(literalToken));
  }
}
