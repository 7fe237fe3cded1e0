/** Numbers elements, so that the server can refer to them between calls. */
export interface ElementRegistry {
  getId(element: Element): number;
  getElement(id: number): Element;
  /** Returns the parent in the flat tree, which is the one that `node` inherits from and is painted in. */
  getParent(node: Element | Text): Element | null;
  /** Returns the document and its open shadow roots. */
  listRoots(): (Document | ShadowRoot)[];
  /** Returns a key that is equal for elements which the same CSS rules are likely to style. */
  getSignature(element: Element): string;
  /** For an element in a shadow tree, returns the selector of its host. */
  getSelector(id: number): string;
}

export function createElementRegistry(buildSelector: (element: Element) => string): ElementRegistry {
  const elements: Element[] = [];
  const ids = new Map<Element, number>();
  const listRoots = (root: Document | ShadowRoot): (Document | ShadowRoot)[] => [
    root,
    ...[...root.querySelectorAll("*")].flatMap(({ shadowRoot }) => (shadowRoot ? listRoots(shadowRoot) : [])),
  ];
  function getOutermostHost(element: Element): Element {
    const root = element.getRootNode();
    return root instanceof ShadowRoot ? getOutermostHost(root.host) : element;
  }
  return {
    getId: (element): number => {
      if (!ids.has(element)) ids.set(element, elements.push(element) - 1);
      return ids.get(element) as number;
    },
    getElement: (id) => elements[id] as Element,
    getParent: (node) => node.assignedSlot ?? node.parentElement ?? (node.parentNode as ShadowRoot)?.host ?? null,
    listRoots: () => listRoots(document),
    getSignature: (element) =>
      [element.parentElement, element].map((node) => `${node?.localName}.${node?.classList}`).join(">"),
    getSelector: (id) => buildSelector(getOutermostHost(elements[id] as Element)),
  };
}
