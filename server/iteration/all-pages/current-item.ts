import type { Element } from "../../sites/markup";
import {
  findItemLink,
  getAttribute,
  getParent,
  getStateClasses,
  getStyleClasses,
  listElements,
  type Node,
  type ParsedPage,
} from "./parsed-page";

/** How an element is marked as the menu item of the current page. */
export interface ItemState {
  classes: string[];
  ariaCurrent: string | undefined;
}

interface Marker extends ItemState {
  element: Element;
  link: Element;
  /** The number of levels from `link` up to `element`. */
  depth: number;
  urlKey: string;
}

/** A node and the page that it is in. */
export interface Fragment {
  page: ParsedPage;
  node: Node;
}

const MAX_PEER_DEPTH = 3;
const LOGO_CLASS_PATTERN = /logo|brand|title/i;

function getAncestor(element: Element | undefined, depth: number): Element | undefined {
  return element && depth > 0 ? getAncestor(getParent(element), depth - 1) : element;
}

/** The links and markers of one version of a menu. */
class Menu {
  readonly links: Element[];
  readonly markers: Marker[];

  constructor(
    private readonly fragment: Fragment,
    private readonly sourcePath: string,
  ) {
    const elements = listElements(fragment.node);
    this.links = elements.filter(({ tagName }) => tagName === "a");
    this.markers = elements.flatMap((element) => {
      const state = { classes: getStateClasses(element), ariaCurrent: getAttribute(element, "aria-current") };
      const item = state.classes.length > 0 || state.ariaCurrent !== undefined ? findItemLink(element) : undefined;
      return item ? { ...state, ...item, element, urlKey: this.getUrlKey(item.link) } : [];
    });
  }

  get markedKeys(): string[] {
    return [...new Set(this.markers.map(({ urlKey }) => urlKey))];
  }

  /** Describes how items are marked, regardless of which. */
  get markerStyle(): string {
    return JSON.stringify(this.markers.map(({ depth, classes, ariaCurrent }) => [depth, classes, ariaCurrent]));
  }

  getUrlKey(link: Element): string {
    return this.fragment.page.getUrlKey(getAttribute(link, "href") ?? "", this.sourcePath);
  }

  findLinks(urlKey: string): Element[] {
    return this.links.filter((link) => this.getUrlKey(link) === urlKey);
  }

  /** Returns those of `candidates` that are in the smallest list that `link` shares with any of them. */
  findPeers(link: Element, candidates: readonly Element[]): Element[] {
    for (let depth = 1; depth <= MAX_PEER_DEPTH; depth++) {
      const peers = candidates.filter((candidate) => getAncestor(candidate, depth) === getAncestor(link, depth));
      if (peers.length > 0) return peers;
    }
    return [];
  }
}

/**
 * Returns the state that each element of `after` must have in the page of `target`, whose menu is that of `before`.
 * Elements that are not in the result keep their state. Returns undefined if there is more than one reading.
 */
export function moveCurrentItem(
  fragments: Record<"before" | "after" | "target", Fragment>,
): Map<Element, ItemState> | undefined {
  const sourcePath = fragments.after.page.path;
  const before = new Menu(fragments.before, sourcePath);
  const after = new Menu(fragments.after, sourcePath);
  const target = new Menu(fragments.target, sourcePath);
  if (hasUnknownHighlight(before, after, sourcePath)) return undefined;
  const hasNewHighlight = before.markers.length === 0 && after.markedKeys.includes(sourcePath);
  if (String(before.markedKeys) === String(target.markedKeys) && !hasNewHighlight) return new Map();

  const states = new Map<Element, ItemState>(
    after.markers.map(({ element }) => [element, { classes: [], ariaCurrent: undefined }]),
  );
  const hasSameLinks = target.markedKeys.every((key) => target.findLinks(key).length === after.findLinks(key).length);
  if (hasSameLinks && before.markerStyle === after.markerStyle) {
    for (const marker of target.markers) {
      const link = after.findLinks(marker.urlKey)[target.findLinks(marker.urlKey).indexOf(marker.link)];
      const element = getAncestor(link, marker.depth);
      if (!element || findItemLink(element)?.link !== link || element.tagName !== marker.element.tagName)
        return undefined;
      states.set(element, marker);
    }
    return states;
  }

  if (after.markedKeys.length > 1 || target.markedKeys.length > 1) return undefined;
  if (after.markers.length === 0) return before.markers.length > 0 ? states : undefined;
  const destinations = after.findLinks(target.markedKeys[0] ?? fragments.target.page.path);
  for (const marker of after.markers) {
    const [link, otherLink] = after.findPeers(marker.link, destinations);
    const element = getAncestor(link, marker.depth);
    if (otherLink || (!element && target.markers.length > 0 && destinations.length > 0)) return undefined;
    if (element) states.set(element, marker);
  }
  return states;
}

/** A new class on only the link to the page itself either marks the current page or styles that link on all pages. */
function hasUnknownHighlight(before: Menu, after: Menu, sourcePath: string): boolean {
  const listTraits = (link: Element): string[] =>
    [link, getParent(link) ?? link].flatMap((element) => [
      ...getStyleClasses(element),
      getAttribute(element, "style") ?? "",
    ]);
  const knownTraits = new Set(["", ...before.links.flatMap(listTraits)]);
  const ownLinks = after.findLinks(sourcePath);
  const otherLinks = after.links.filter((link) => !ownLinks.includes(link));
  return ownLinks.some((link) => {
    const peerTraits = new Set(after.findPeers(link, otherLinks).flatMap(listTraits));
    const ownTraits = listTraits(link).filter((trait) => !knownTraits.has(trait) && !peerTraits.has(trait));
    const isLogo = listTraits(link).some((trait) => LOGO_CLASS_PATTERN.test(trait));
    return peerTraits.size > 0 && ownTraits.length > 0 && !isLogo;
  });
}
