import { createPageHtml } from "../pages/support";

const createImage = (attributes) =>
  `<svg role="img" viewBox="0 0 1 1" preserveAspectRatio="none" ${attributes}><rect width="1" height="1" fill="teal"/></svg>`;
const repeat = (count, createItem) => Array.from({ length: count }, (_, index) => createItem(index + 1)).join("");
const PARAGRAPH = "Small pottery classes in an old boat shed. Clay, glaze, firing and tea are included. ";

/** The ranges follow from lengths in the CSS, so they do not depend on the installed fonts. */
export const BROKEN_PAGE = createPageHtml(
  `<header id="bar">Lowtide</header><h1>Make something</h1>
  <nav><a href="#">Classes</a><a href="#">Gifts</a><a href="#">Shop</a><a id="visit" href="#">Visit</a></nav>
  <section class="hero"><p>${PARAGRAPH}</p>${createImage('id="photo" aria-label="A vase"')}</section>
  <article><h3 id="title">First throw</h3><b id="price">£38</b></article>
  <article><h3 id="title2">Six evenings</h3><b id="price2">£19</b></article>
  <table id="table"><tr><td>Monday<td>Tuesday</table>
  <p id="note">${PARAGRAPH}</p><button id="label">Reservations</button><div id="halo">Open daily</div>`,
  `#bar { position: fixed; inset: 0 0 auto; height: 40px; background: navy; color: white }
  h1 { margin: 50px 0 20px }
  nav { display: flex; flex-wrap: wrap } nav a { width: 150px }
  .hero { display: flex; overflow: hidden } .hero p { flex: 1; margin: 0 } #photo { flex: none; width: 200px; height: 200px }
  article { position: relative; margin: 20px 0 } article b { position: absolute; top: 0; right: 0 }
  #table { width: 500px; background: tan }
  #label { padding: 10px 0; border: 1px solid; font-size: 16px }
  #halo { position: relative } #halo::before { content: ""; position: absolute; width: 20px; height: 20px; background: gold }
  @media (min-width: 1000px) and (max-width: 1300px) { #bar { height: 74px } }
  @media (min-width: 768px) and (max-width: 899px) { .hero p { flex: 0 0 calc(100% - 100px) } }
  @media (max-width: 409px) { article b { right: auto; left: 0 } }
  @media (width: 820px) { #note { width: 200px; height: 28px; overflow: hidden } }
  @media (600px <= width <= 640px) { #label { width: 50px } }
  @media (700px <= width <= 760px) { #halo::before { width: 120% } }`,
);

export const INTENDED_PAGE = createPageHtml(
  `<a class="skip" href="#">Skip to the content</a><span class="sr-only">${PARAGRAPH}</span>
  <nav class="drawer"><a href="#">Classes</a> <a href="#">Gifts</a></nav>
  <aside class="consent">We use cookies to remember your basket.</aside>
  <section class="hero">${createImage('class="backdrop"')}<h1>Make something you will use</h1><i class="blob"></i></section>
  <div class="card raised"><h2>Open studio</h2><span class="badge">New</span><p>${PARAGRAPH}</p></div>
  <div class="window"><div class="strip">${repeat(8, (index) => `<div class="card">Review ${index}: ${PARAGRAPH}</div>`)}</div></div>
  <div class="window"><p class="news">${PARAGRAPH.repeat(5)}</p></div>
  <p class="ellipsis">${PARAGRAPH.repeat(2)}</p><p class="clamp">${PARAGRAPH.repeat(9)}</p>
  <div class="teaser">${PARAGRAPH.repeat(9)}</div><button aria-expanded="false">Show more</button>
  <div class="collapsed">${PARAGRAPH}</div><details><summary>Can I bring a friend?</summary>${PARAGRAPH}</details>
  <div class="scroller"><table><tr>${repeat(12, (index) => `<td>Wednesday&nbsp;${index}`)}</table></div>
  <pre class="scroller">${PARAGRAPH}</pre>
  <div class="frame map">${createImage('width="900" height="200"')}<div></div></div>
  <figure class="frame">${createImage('width="100%" height="120"')}<figcaption>Shown on hover</figcaption></figure>
  <div class="avatars">${repeat(4, () => createImage('width="40" height="40"'))}</div>
  <div class="step"><b>01</b><h2>Centre the clay</h2></div>
  <div class="flip"><p>The front of the card</p><p>Its back, with the price</p></div>
  <label class="search"><input aria-label="Search"><span>Search</span></label>
  <h2 class="tight">Two hours at the wheel, <em>then home</em> muddy, <a href="#">with two bowls</a></h2>
  <p>See <a href="#">the classes</a>, <a href="#">the gift cards</a> or <a href="#">the opening hours of the shed</a>.</p>
  <ul class="tags">${repeat(5, (index) => `<li>Stoneware ${index}`)}</ul>
  <div class="columns">${repeat(3, (index) => `<div>Column ${index}</div>`)}</div>
  <div class="tiles">${repeat(4, (index) => `<div class="card">Tile ${index}</div>`)}</div>`,
  `.skip { position: absolute; left: -999px }
  .sr-only { position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0, 0, 0, 0); white-space: nowrap }
  .drawer { position: fixed; inset: 0 0 0 auto; width: 260px; background: white; transform: translateX(100%) }
  .consent { position: fixed; inset: auto 0 0; padding: 40px; background: black; color: white }
  .hero { position: relative; padding: 60px 20px; overflow: hidden; color: white }
  .backdrop { position: absolute; inset: 0; width: 100%; height: 100% } .hero h1 { position: relative }
  .blob { position: absolute; right: -100px; top: -100px; width: 200px; height: 150px; background: gold }
  .card { position: relative; padding: 16px; background: linen } .raised { margin: -30px 20px 20px }
  .badge { position: absolute; top: -10px; right: -10px; padding: 4px; background: gold }
  .window, .frame, .ellipsis, .clamp, .teaser, .collapsed { overflow: hidden }
  .strip { display: flex } .strip > * { flex: 0 0 260px }
  .news { white-space: nowrap; animation: move 20s linear infinite } @keyframes move { to { transform: translateX(-100%) } }
  .ellipsis { white-space: nowrap; text-overflow: ellipsis }
  .clamp { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2 }
  .teaser { max-height: 45px } .collapsed { max-height: 0 } .scroller { overflow-x: auto }
  .frame { position: relative } figcaption { position: absolute; top: 100% }
  .map { max-width: 900px }
  .avatars svg { margin-right: -12px }
  .step { position: relative } .step b { position: absolute; top: -30px; font-size: 90px; color: #ccc } .step h2 { position: relative }
  .flip { display: grid; transform-style: preserve-3d } .flip p { grid-area: 1 / 1; backface-visibility: hidden } .flip p + p { transform: rotateY(180deg) }
  .search { display: block; position: relative } .search input { height: 30px } .search span { position: absolute; top: 8px; left: 8px }
  .tight { font-size: 48px; line-height: 0.7 }
  .tags, .columns { display: flex; flex-wrap: wrap; list-style: none } .tags li { padding: 8px }
  .columns > * { width: 33% } @media (max-width: 800px) { .columns > * { width: 50% } }
  .tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(220px, 1fr)) }`,
);

export const SCRIPTED_PAGE = createPageHtml(
  `<p id="debounced">Opening hours</p><div id="chart">Sized as the page loads</div>
  <section><p id="queried">Unabridged</p></section><p id="late">Added by a timer</p>
  <script>
    chart.style.width = document.body.clientWidth + "px";
    let timer;
    addEventListener("resize", () => {
      clearTimeout(timer);
      timer = setTimeout(() => debounced.classList.toggle("wide", innerWidth > 802 && innerWidth < 812), 300);
    });
    setTimeout(() => late.classList.add("wide"), 9000);
  </script>`,
  `p, div { background: tan } .wide { width: 2000px } section { container-type: inline-size; margin: 0 50px }
  @container (1110px <= width <= 1115px) { #queried { width: 40px; overflow: hidden } }`,
);
