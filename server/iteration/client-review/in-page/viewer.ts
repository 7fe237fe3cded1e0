import type { Width } from "../../../../src/core/iteration/capture";
import type { ClientComment } from "../../../../src/core/iteration/client-feedback";
import type { createFeedbackForm, GetElement } from "./feedback-form";
import type { createSlider } from "./slider";

export interface ViewerData {
  header: Parameters<typeof createFeedbackForm>[1];
  pages: { path: string; label: string; note?: string }[];
  firstPath: string;
  widths: Record<Width, number>;
  maxCommentCount: number;
}

/** Runs in the client's browser. All text is written with `textContent` or `value`, so none can become markup. */
export function startViewer(
  { header, pages, firstPath, widths, maxCommentCount }: ViewerData,
  createForm: typeof createFeedbackForm,
  createDivider: typeof createSlider,
): void {
  const getElement = ((id) => document.getElementById(id)) as GetElement;
  const [stage, editor, afterImage] = [getElement("stage"), getElement("editor"), getElement("after")];
  const textArea = getElement<HTMLTextAreaElement>("comment-text");
  const pageButtons = [...getElement("pages").querySelectorAll("button")];
  const deviceButtons = [...getElement("devices").querySelectorAll("button")];
  const { draft, saveDraft } = createForm(getElement, header, closeEditor);
  const setSliderPosition = createDivider(getElement);
  let path = firstPath;
  let device: Width = innerWidth < 600 ? "phone" : "desktop";
  let openComment: ClientComment | undefined;

  function createElement(tagName: string, className: string, ...children: (Node | string)[]): HTMLElement {
    const element = Object.assign(document.createElement(tagName), { className });
    element.append(...children);
    return element;
  }

  function setPosition(element: HTMLElement, { x, y }: ClientComment): void {
    element.style.setProperty("--x", String(x / widths[device]));
    element.style.setProperty("--y", String(y / widths[device]));
  }

  function renderComments(): void {
    const [markers, rows]: [HTMLElement[], HTMLElement[]] = [[], []];
    for (const [index, comment] of draft.comments.entries()) {
      const label = pages.find((page) => page.path === comment.path)?.label ?? comment.path;
      const location = createElement("small", "", `${label} · ${comment.device === "phone" ? "Phone" : "Desktop"}`);
      const number = createElement("b", "number", String(index + 1));
      const row = createElement("button", "comment", number, createElement("span", "", comment.text, location));
      const marker = createElement("button", "number marker", String(index + 1));
      marker.setAttribute("aria-label", `Comment ${index + 1}`);
      setPosition(marker, comment);
      row.onclick = marker.onclick = (): void => openEditor(comment);
      rows.push(row);
      if (comment.path === path && comment.device === device) markers.push(marker);
    }
    getElement("markers").replaceChildren(...markers);
    getElement("comments").replaceChildren(...rows);
  }

  function showPage(nextPath: string, nextDevice: Width): void {
    [path, device] = [nextPath, nextDevice];
    const pageIndex = pages.findIndex((page) => page.path === path);
    const getSource = (side: string): HTMLImageElement | null => getElement(`${side}-${pageIndex}-${device}`);
    for (const side of ["before", "after"])
      getElement(side).replaceChildren(...[getSource(side)?.cloneNode() ?? []].flat());
    for (const image of stage.querySelectorAll("img")) image.removeAttribute("id");
    for (const button of [...pageButtons, ...deviceButtons])
      button.setAttribute("aria-pressed", String(button.value === path || button.value === device));
    stage.dataset.device = device;
    getElement("modes").hidden = !getSource("before");
    getElement("note").textContent = [pages[pageIndex]?.note, getSource("after")?.dataset.note].join(" ").trim();
    setSliderPosition(getSource("before") ? 50 : 0);
    closeEditor();
  }

  function closeEditor(): void {
    openComment = undefined;
    editor.hidden = true;
    draft.comments = draft.comments.filter(({ text }) => text.trim());
    renderComments();
  }

  function openEditor(comment: ClientComment): void {
    // Another file of the same version can have other pages, and the browser keeps one draft for both.
    if (!pages.some((page) => page.path === comment.path)) return;
    if (comment.path !== path || comment.device !== device) showPage(comment.path, comment.device);
    closeEditor();
    if (!draft.comments.includes(comment)) draft.comments.push(comment);
    openComment = comment;
    setSliderPosition(0);
    renderComments();
    setPosition(editor, comment);
    editor.hidden = false;
    textArea.value = comment.text;
    textArea.focus({ preventScroll: true });
    editor.scrollIntoView({ block: "nearest" });
  }

  function addComment(clientX: number, clientY: number): void {
    if (draft.comments.length >= maxCommentCount) {
      getElement("note").textContent = `A file holds at most ${maxCommentCount} comments. Delete one to add another.`;
      return;
    }
    const { left, top, width, height } = afterImage.getBoundingClientRect();
    const toPagePixels = (offset: number): number => Math.round((Math.max(0, offset) * widths[device]) / width);
    const [x, y] = [toPagePixels(clientX - left), toPagePixels(Math.min(clientY - top, height - 1))];
    openEditor({ path, device, x, y, text: "" });
  }

  for (const button of pageButtons) button.onclick = (): void => showPage(button.value, device);
  for (const button of deviceButtons) button.onclick = (): void => showPage(path, button.value as Width);
  afterImage.onclick = ({ clientX, clientY }): void => addComment(clientX, clientY);
  // A position in the earlier version can be on another element in the new one, so the client chooses again there.
  getElement("before").onclick = (): void => setSliderPosition(0);
  getElement("add-comment").onclick = (): void => {
    const { left, width } = afterImage.getBoundingClientRect();
    addComment(left + width / 2, innerHeight / 2);
  };
  textArea.oninput = (): void => {
    if (openComment) openComment.text = textArea.value;
    saveDraft();
    renderComments();
  };
  textArea.onkeydown = ({ key, metaKey, ctrlKey }): void => {
    if (key === "Escape" || (key === "Enter" && (metaKey || ctrlKey))) closeEditor();
  };
  getElement("done").onclick = closeEditor;
  getElement("delete").onclick = (): void => {
    draft.comments = draft.comments.filter((comment) => comment !== openComment);
    saveDraft();
    closeEditor();
  };
  document.documentElement.className = "interactive";
  showPage(path, device);
}
