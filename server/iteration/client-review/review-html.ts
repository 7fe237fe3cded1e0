import { hash } from "node:crypto";
import { formatCount, formatNames, joinLabels } from "../../../src/core/format";
import { FEEDBACK_FORMAT, REVIEW_LIMITS } from "../../../src/core/iteration/client-feedback";
import { CAPTURE_WIDTHS } from "../../../src/core/iteration/viewport";
import { toSource } from "../../render/browser/remote-call";
import { escapeHtml } from "../../sites/escape";
import type { Review, ReviewPage } from "./collect-review";
import { createFeedbackForm } from "./in-page/feedback-form";
import { createSlider } from "./in-page/slider";
import { startViewer, type ViewerData } from "./in-page/viewer";
import { DEVICES } from "./render-page";
import STYLESHEET from "./review.css?inline";

/** Further changes are collapsed, so that the page stays near the top on a phone. */
const MAX_EXPANDED_CHANGES = 5;
const MAX_NAMED_OMISSIONS = 30;

/** The viewer copies its images from here. A preview that runs no script, such as that of a mail app, shows them as is. */
function writeGallery({ label, ...page }: ReviewPage, pageIndex: number): string {
  const figures = DEVICES.flatMap((device) =>
    (["before", "after"] as const).map((side) => {
      const image = page[side]?.[device];
      if (!image) return "";
      const caption = escapeHtml(`${label}, ${device}${page.before ? `, ${side}` : ""}`);
      const note = image.isTruncated ? ' data-note="This page is very long, and only its first part is shown."' : "";
      return `<figure class="${device}"><figcaption>${caption}</figcaption><img id="${side}-${pageIndex}-${device}" alt="${caption}" width="${image.width}" height="${image.height}" draggable="false"${note} src="data:image/webp;base64,${image.webp.toString("base64")}"></figure>`;
    }),
  );
  return figures.join("");
}

function writeChanges({ changes, pages, omittedPages }: Review): string {
  if (changes.length === 0) return "";
  const pageCount = pages.length + omittedPages.length;
  const items = changes.map(({ summary, pageLabels }) => {
    const location = pageLabels.length === pageCount ? "All pages" : formatNames(pageLabels);
    return `<li>${escapeHtml(summary)}${pageCount > 1 ? `<small>${escapeHtml(location)}</small>` : ""}</li>`;
  });
  const otherItems = items.splice(MAX_EXPANDED_CHANGES);
  const others = `<details><summary>${formatCount(otherItems.length, "more change")}</summary><ul>${otherItems.join("")}</ul></details>`;
  return `<section id="changes"><h2>What changed</h2><ul>${items.join("")}</ul>${otherItems.length > 0 ? others : ""}</section>`;
}

function writeOmissions({ omittedPages }: Review, isChanged: boolean): string {
  const labels = omittedPages.flatMap((page) => (page.isChanged === isChanged ? page.label : []));
  if (labels.length === 0) return "";
  const subject = formatCount(labels.length, isChanged ? "changed page" : "other page");
  return `<p class="omissions">This file leaves out ${subject}: ${escapeHtml(formatNames(labels, MAX_NAMED_OMISSIONS))}.</p>`;
}

function writeButtons(options: [value: string, label: string][]): string {
  return options.map(([value, label]) => `<button value="${escapeHtml(value)}">${escapeHtml(label)}</button>`).join("");
}

export function writeReviewHtml(review: Review): string {
  const { chainId, page, pages, firstPath, omittedPages, changes } = review;
  const data: ViewerData = {
    header: { format: FEEDBACK_FORMAT, version: 1, chainId, page },
    pages: pages.map(({ path, label, note }) => ({ path, label, note })),
    firstPath,
    widths: CAPTURE_WIDTHS,
    maxCommentCount: REVIEW_LIMITS.commentCount,
  };
  // In a script element, only these two sequences are markup. They can occur only in the strings of `data`.
  const source = toSource(startViewer, [data, createFeedbackForm, createSlider]).replace(
    /<(?=\/script|!--)/gi,
    "\\u003c",
  );
  const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash("sha256", source, "base64")}'`;
  const title = escapeHtml(review.title);
  const subtitle = joinLabels(
    new Date().toLocaleDateString("en-GB", { dateStyle: "long" }),
    formatCount(pages.length, "page"),
    changes.length > 0 && formatCount(changes.length, "change"),
  );
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="omitted-pages" content="${omittedPages.length} ${omittedPages.filter(({ isChanged }) => isChanged).length}">
<title>Review: ${title}</title>
<link rel="icon" href="data:,">
<style>${STYLESHEET}</style>
</head>
<body>
<header>
<p class="eyebrow">Design review</p>
<h1 id="title">${title}</h1>
<p>${subtitle}</p>
${writeOmissions(review, true)}${writeOmissions(review, false)}
</header>
<aside aria-label="Changes and comments">
${writeChanges(review)}
<section id="feedback">
<h2>Your comments</h2>
<div id="comments"></div>
<p class="empty">Click or tap anything on the new page to comment on it.</p>
<button id="add-comment" class="link">Add a comment</button>
</section>
</aside>
<main>
<div class="toolbar">
<nav id="pages" aria-label="Pages"${pages.length > 1 ? "" : " hidden"}>${writeButtons(pages.map(({ path, label }) => [path, label]))}</nav>
<div id="devices" class="segments" role="group" aria-label="Device"><button value="desktop">Desktop</button><button value="phone">Phone</button></div>
<div id="modes" class="segments" role="group" aria-label="Version"><button value="100">Before</button><button value="50">Compare</button><button value="0">After</button></div>
</div>
<p class="hint"><span id="note" role="status"></span> Click or tap the new page to comment.</p>
<div id="stage">
<div class="frame"><div id="after"></div><div id="markers"></div><div id="before"></div></div>
<div id="divider" role="slider" tabindex="0" aria-label="Before and after" aria-valuemin="0" aria-valuemax="100"><div><span>Before</span><b>‹ ›</b><span>After</span></div></div>
<div id="editor" hidden>
<textarea id="comment-text" rows="3" maxlength="${REVIEW_LIMITS.commentLength}" aria-label="Comment" placeholder="What should change here?"></textarea>
<button id="delete" class="link">Delete</button><button id="done" class="button primary">Done</button>
</div>
</div>
</main>
<footer>
<p id="storage-warning" role="alert" hidden>This browser cannot keep your comments. Send your feedback before you close the page.</p>
<span id="status"></span>
<button id="approve" class="button"></button><button id="send" class="button primary">Send feedback</button>
</footer>
<dialog id="send-dialog" aria-labelledby="send-title">
<h2 id="send-title">Send your feedback</h2>
<p>It is saved as a small file, which you attach to your reply.</p>
<label>Your name<input id="name" autocomplete="name" maxlength="${REVIEW_LIMITS.nameLength}"></label>
<label class="approval"><input id="approval" type="checkbox">I approve this version</label>
<p id="send-summary"></p>
<p id="saved" role="status" hidden>One step is left: send <b id="file-name"></b> from your downloads to your designer.</p>
<div class="actions"><button id="close" class="button">Close</button><button id="download" class="button primary">Save feedback file</button></div>
</dialog>
<div id="gallery">
<p>To use the slider, comment or approve, open this file in a web browser.</p>
${pages.map(writeGallery).join("\n")}
</div>
<script>${source}</script>
</body>
</html>
`;
}
