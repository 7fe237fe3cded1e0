import type { Parser } from "htmlparser2";
import type { Range } from "./parse-rules";
import { addNames, collectScriptNames, createScriptNames, type ScriptNames } from "./script-names";
import { yieldIfDue } from "./yielder";

export interface IndexedElement {
  tag: string;
  attributes: Partial<Record<string, string>>;
  parent?: IndexedElement;
}

/** What is needed of a page's HTML to decide which CSS rules can apply to it. */
export interface PageIndex {
  /** By `tag`, `.class`, `#id`, `[attribute` and `*`. */
  elementsByKey: Map<string, IndexedElement[]>;
  baseUrl?: string;
  /** In cascade order: the `href` of each linked stylesheet, and the content range of each `<style>` element. */
  styles: (string | Range)[];
  scriptUrls: string[];
  /** The names in inline scripts, event handlers and templates. */
  inlineNames: ScriptNames;
}

const CHUNK_LENGTH = 32_768;
/** Event handlers, and the attributes with which libraries such as Alpine and Vue bind classes. */
const SCRIPT_ATTRIBUTE = /^(on|[:@]|[xv]-|data-.*(class|anim))/;
const SCRIPT_TYPE = /^$|module|script/i;

function listKeys({ tag, attributes }: IndexedElement): string[] {
  const classKeys = [...new Set(attributes.class?.match(/\S+/g))].map((name) => `.${name}`);
  const attributeKeys = Object.keys(attributes).map((name) => `[${name}`);
  return ["*", tag, ...classKeys, ...attributeKeys, ...(attributes.id ? [`#${attributes.id}`] : [])];
}

export async function buildPageIndex(html: string): Promise<PageIndex> {
  const index: PageIndex = { elementsByKey: new Map(), styles: [], scriptUrls: [], inlineNames: createScriptNames() };
  function addElement(element: IndexedElement): IndexedElement {
    for (const key of listKeys(element))
      if (!index.elementsByKey.get(key)?.push(element)) index.elementsByKey.set(key, [element]);
    return element;
  }

  // A browser creates `html`, `body` and `tbody` if their tags are omitted, and htmlparser2 does not.
  const root: IndexedElement = { tag: "html", attributes: {} };
  const body: IndexedElement = { tag: "body", attributes: {}, parent: root };
  const openElements: { element: IndexedElement; contentStart: number }[] = [];
  const inlineScripts: string[] = [];
  const parser: Parser = new (await import("htmlparser2")).Parser({
    onopentag(tag, attributes): void {
      let parent = openElements.at(-1)?.element ?? body;
      if (parent === root) parent = body;
      if (tag === "tr" && parent.tag === "table") parent = addElement({ tag: "tbody", attributes: {}, parent });
      const impliedElement = [root, body].find((element) => element.tag === tag);
      Object.assign(impliedElement?.attributes ?? {}, attributes);
      const element = impliedElement ?? addElement({ tag, attributes, parent });
      openElements.push({ element, contentStart: parser.endIndex + 1 });

      const { href, src, rel = "" } = attributes;
      if (tag === "base") index.baseUrl ??= href;
      if (tag === "link" && href && (/stylesheet/i.test(rel) || attributes.as === "style")) index.styles.push(href);
      if (tag === "script" && src) index.scriptUrls.push(src);
      for (const [name, value] of Object.entries(attributes))
        if (SCRIPT_ATTRIBUTE.test(name)) addNames(index.inlineNames, value.replace(/:(?=\s)/g, ""));
    },
    onclosetag(tag, isImplied): void {
      const { element, contentStart: start = 0 } = openElements.pop() ?? {};
      if (!/^(style|script|template)$/.test(tag)) return;
      const end = isImplied ? start : parser.startIndex;
      if (tag === "style") index.styles.push({ start, end });
      else if (tag === "script" && SCRIPT_TYPE.test(element?.attributes.type ?? ""))
        inlineScripts.push(html.slice(start, end));
      else addNames(index.inlineNames, html.slice(start, end));
    },
  });

  for (let offset = 0; offset < html.length; offset += CHUNK_LENGTH) {
    parser.write(html.slice(offset, offset + CHUNK_LENGTH));
    await yieldIfDue();
  }
  parser.end();
  addElement(root);
  addElement(body);
  for (const code of inlineScripts) await collectScriptNames(code, index.inlineNames);
  return index;
}
