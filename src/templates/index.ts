export interface Template {
  /** The template's directory name, which is also its argument to `burnish run`. */
  id: string;
  name: string;
  summary: string;
  /** True if the template uses only built-in models, so it needs no API key and costs nothing even when one is set. */
  isFree: boolean;
}

export const SAMPLE_SITE = "improve-my-site";

/** Whether the image is one of the placeholders that templates start with. */
export function isSampleImage({ name = "" }: { name?: string }): boolean {
  return /^lowtide(-\w+)?\.svg$/.test(name);
}

export const TEMPLATES: readonly Template[] = [
  {
    id: SAMPLE_SITE,
    name: "Improve my site",
    summary: "Three pages to check at every width, fix and edit by hand.",
    isFree: true,
  },
  { id: "pick-a-mark", name: "Pick a mark", summary: "Draw six marks, have them ranked, save the best.", isFree: true },
  {
    id: "improve-my-page",
    name: "Improve my page",
    summary: "Find and fix faint text, overflow and tiny buttons.",
    isFree: true,
  },
  {
    id: "logo-kit",
    name: "Logo kit",
    summary: "One logo in; SVG, mono, reversed, favicon and social sizes out.",
    isFree: true,
  },
  {
    id: "share-cards",
    name: "Share images from a CSV",
    summary: "One layout, filled with the words and photo of each row.",
    isFree: true,
  },
  {
    id: "launch-kit",
    name: "Launch kit",
    summary: "One site in; mock-ups, share images and a before/after out.",
    isFree: true,
  },
  {
    id: "logo-exploration",
    name: "Logo exploration",
    summary: "Concepts from your brand, drawn, judged and refined.",
    isFree: false,
  },
  {
    id: "refine-until",
    name: "Refine until it scores",
    summary: "Edit an image round after round, and keep the best.",
    isFree: false,
  },
  {
    id: "explore-and-pick",
    name: "Explore, pick, polish",
    summary: "Four directions. You choose one, and it is finished.",
    isFree: false,
  },
  {
    id: "landing-page",
    name: "Landing page, best of three",
    summary: "Three pages from one brief; the winner is improved.",
    isFree: false,
  },
];
