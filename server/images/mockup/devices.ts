import { getContrastingTextColor } from "../color";
import type { Box, Size } from "../geometry";
import type { Pixels } from "../pixels";
import { layOutSingleLine } from "../text/layout";
import type { Typeface } from "../text/typeface";

export type DeviceName = "browser" | "phone" | "laptop";

/** What a device displays. Its size is in CSS pixels. */
export interface ScreenContent extends Size {
  pixels: Pixels;
  /** The color along the top edge, which a phone's status bar takes. */
  topColor: string;
}

/** A device's frame. One unit is one CSS pixel of its content. */
export interface DeviceDrawing extends Size {
  /** SVG in which a rectangle with the fill `SCREEN_FILL` stands for `pixels`. */
  markup: string;
  /** The box of that rectangle. */
  screen: Box;
  pixels: Pixels;
}

type Frame = Omit<DeviceDrawing, "pixels">;

export const SCREEN_FILL = "$screen";

export interface DeviceStyle {
  finish: "light" | "dark";
  address: string;
  typeface: Typeface;
}

export const PHONE_DISPLAY: Size = { width: 390, height: 844 };
const STATUS_BAR_HEIGHT = 50;

/** The area that a page gets on each device, in CSS pixels. */
export const VIEWPORTS: Record<DeviceName, Size> = {
  browser: { width: 1440, height: 900 },
  laptop: { width: 1440, height: 900 },
  phone: { width: PHONE_DISPLAY.width, height: PHONE_DISPLAY.height - STATUS_BAR_HEIGHT },
};

const FINISHES = {
  light: {
    toolbar: "#f6f6f7",
    field: "#e8e8eb",
    icon: "#85858c",
    text: "#3c3c43",
    outline: "#000",
    highlight: "#f7f8fa",
    metal: "#d5d7dc",
    shade: "#8e9199",
  },
  dark: {
    toolbar: "#2a2a2e",
    field: "#1b1b1e",
    icon: "#94949c",
    text: "#dcdce1",
    outline: "#fff",
    highlight: "#7b7d85",
    metal: "#45474d",
    shade: "#1d1e21",
  },
};
const GLASS_COLOR = "#08080a";

function drawRect({ left, top, width, height }: Box, radius: number, attributes = ""): string {
  return `<rect x="${left}" y="${top}" width="${width}" height="${height}" rx="${radius}" ${attributes}/>`;
}

function insetBox({ left, top, width, height }: Box, inset: number): Box {
  return { left: left + inset, top: top + inset, width: width - 2 * inset, height: height - 2 * inset };
}

function defineGradient(id: string, direction: "x" | "y", stops: [offset: number, color: string][]): string {
  const elements = stops.map(([offset, color]) => `<stop offset="${offset}" stop-color="${color}"/>`);
  return `<linearGradient id="${id}" x2="${Number(direction === "x")}" y2="${Number(direction === "y")}">${elements.join("")}</linearGradient>`;
}

function drawScreen(box: Box): string {
  return drawRect(box, 0, `fill="${SCREEN_FILL}"`);
}

function clipToRect(id: string, box: Box, radius: number, markup: string): string {
  return `<clipPath id="${id}">${drawRect(box, radius)}</clipPath><g clip-path="url(#${id})">${markup}</g>`;
}

function drawCamera(x: number, y: number, radius: number): string {
  return `<circle cx="${x}" cy="${y}" r="${radius}" fill="#15161d"/><circle cx="${x}" cy="${y}" r="${radius / 2}" fill="#1f2a4d"/>`;
}

function drawAddress({ address, typeface, finish }: DeviceStyle, field: Box): string {
  if (!address) return "";
  const { text, icon } = FINISHES[finish];
  const line = layOutSingleLine(address, typeface, 14, field.width - 90);
  const left = field.left + (field.width - line.width) / 2 + 8;
  return `<path d="${line.toPathData({ left, top: field.top + (field.height - line.height) / 2 })}" fill="${text}"/>
    <g transform="translate(${left - 18} ${field.top + 10})"><rect y="5" width="10" height="7.5" rx="1.6" fill="${icon}"/>
    <path d="M2.3 5.5V3.3a2.7 2.7 0 0 1 5.4 0v2.2" fill="none" stroke="${icon}" stroke-width="1.4"/></g>`;
}

function drawBrowser(content: ScreenContent, style: DeviceStyle): Frame {
  const TOOLBAR_HEIGHT = 56;
  const RADIUS = 14;
  const { toolbar, field, icon, outline } = FINISHES[style.finish];
  const { width } = content;
  const frame = { left: 0, top: 0, width, height: content.height + TOOLBAR_HEIGHT };
  const screen = { ...frame, top: TOOLBAR_HEIGHT, height: content.height };
  const addressField = { left: width / 2 - 280, top: 12, width: 560, height: 32 };
  const buttons = ["#ff6159", "#ffbd2e", "#2ac840"].map(
    (color, index) => `<circle cx="${28 + 22 * index}" cy="28" r="6.5" fill="${color}"/>`,
  );
  const surface = `${drawRect({ ...frame, height: TOOLBAR_HEIGHT + 1 }, 0, `fill="${toolbar}"`)}
    ${drawScreen(screen)}
    <path d="M0 ${TOOLBAR_HEIGHT - 0.5}h${width}" stroke="#000" stroke-opacity=".12"/>`;
  return {
    width,
    height: frame.height,
    screen,
    markup: `${clipToRect("window", frame, RADIUS, surface)}${buttons.join("")}
    ${drawRect(addressField, 9, `fill="${field}"`)}${drawAddress(style, addressField)}
    <g fill="none" stroke="${icon}" stroke-width="1.7" stroke-linecap="round" stroke-linejoin="round">
      <path d="M128 21l-7 7 7 7"/><path d="M156 21l7 7-7 7" opacity=".45"/>
      <path transform="translate(${addressField.left + addressField.width - 20} 28)" d="M5 1.5A5.2 5.2 0 1 1 4.2-3M4.8-6v3.4H1.4" stroke-width="1.4"/>
      <g transform="translate(${width - 120} 28)">
        <path d="M0 3V-9m-3.5 3.3L0-9l3.5 3.3M-4.5-2.5H-7V8H7V-2.5H4.5M37 0h14m-7-7V7M83 3h-3V-8h11v3"/>
        <rect x="84" y="-4" width="12" height="12" rx="2"/>
      </g>
    </g>
    ${drawRect(insetBox(frame, 0.5), RADIUS - 0.5, `fill="none" stroke="${outline}" stroke-opacity=".14"`)}`,
  };
}

/** Coordinates are relative to the top left corner of the display. */
function drawStatusBar(topColor: string, typeface: Typeface): string {
  const color = getContrastingTextColor(topColor);
  const time = layOutSingleLine("10:24", typeface, 16, 100);
  const signalBars = [4.5, 6.5, 9, 11.5].map((height, index) =>
    drawRect({ left: 281 + 5 * index, top: 35 - height, width: 3.3, height }, 1),
  );
  return `<g fill="${color}">
      <path d="${time.toPathData({ left: 70 - time.width / 2, top: 29 - time.height / 2 })}"/>${signalBars.join("")}
      <path d="M315.5 35.2l-2.7-2.8a3.9 3.9 0 0 1 5.4 0z"/>
      <path d="M308.2 27.4a10.5 10.5 0 0 1 14.6 0M311 30.4a6.5 6.5 0 0 1 9 0" fill="none" stroke="${color}" stroke-width="2"/>
      <rect x="331.5" y="23.5" width="23" height="11.5" rx="3.6" fill="none" stroke="${color}" opacity=".45"/>
      <rect x="333.3" y="25.3" width="19.4" height="7.9" rx="2.1"/>
      <path d="M355.8 27.2a2.2 2.2 0 0 1 0 4.1z" opacity=".5"/>
    </g>`;
}

function drawPhone(content: ScreenContent, { finish, typeface }: DeviceStyle): Frame {
  const BEZEL = 16;
  const BUTTON_DEPTH = 3;
  const RADIUS = 68;
  const { highlight, metal, shade } = FINISHES[finish];
  const body = {
    left: BUTTON_DEPTH,
    top: 0,
    width: PHONE_DISPLAY.width + 2 * BEZEL,
    height: PHONE_DISPLAY.height + 2 * BEZEL,
  };
  const display = { left: 0, top: 0, ...PHONE_DISPLAY };
  // Content that is as tall as the display is a phone's screenshot, which has its own status bar.
  const statusBarHeight = display.height - content.height;
  const surface = `${drawRect({ ...display, height: statusBarHeight + 1 }, 0, `fill="${content.topColor}"`)}
    ${drawScreen({ ...display, top: statusBarHeight, height: content.height })}${statusBarHeight > 0 ? drawStatusBar(content.topColor, typeface) : ""}`;
  const buttons = [
    { left: 0, top: 128, height: 34 },
    { left: 0, top: 194, height: 64 },
    { left: 0, top: 274, height: 64 },
    { left: body.width, top: 220, height: 102 },
  ].map((button) =>
    drawRect({ ...button, width: 2 * BUTTON_DEPTH }, 2, `fill="${metal}" stroke="${shade}" stroke-width=".6"`),
  );
  return {
    width: body.width + 2 * BUTTON_DEPTH,
    height: body.height,
    screen: { left: body.left + BEZEL, top: BEZEL + statusBarHeight, width: display.width, height: content.height },
    markup: `${defineGradient("band", "y", [
      [0, highlight],
      [0.08, metal],
      [0.5, highlight],
      [0.92, metal],
      [1, shade],
    ])}
    ${buttons.join("")}${drawRect(body, RADIUS, `fill="${shade}"`)}
    ${drawRect(insetBox(body, 1), RADIUS - 1, 'fill="url(#band)"')}
    ${drawRect(insetBox(body, 3.5), RADIUS - 3.5, `fill="${shade}"`)}
    ${drawRect(insetBox(body, 4.5), RADIUS - 4.5, `fill="${GLASS_COLOR}"`)}
    <g transform="translate(${body.left + BEZEL} ${BEZEL})">
      ${clipToRect("phone-display", display, RADIUS - BEZEL, surface)}
      <rect x="139" y="12" width="112" height="33" rx="16.5" fill="#000"/>${drawCamera(234, 28.5, 6)}
    </g>`,
  };
}

function drawLaptop(content: ScreenContent, { finish }: DeviceStyle): Frame {
  const BASE_OVERHANG = 136;
  const BASE_HEIGHT = 36;
  const FOOT_HEIGHT = 6;
  const { highlight, metal, shade } = FINISHES[finish];
  const display = { left: BASE_OVERHANG + 24, top: 32, width: content.width, height: content.height };
  const width = display.width + 2 * display.left;
  const baseTop = display.top + display.height + 46;
  const drawLid = (inset: number, color: string): string => {
    const [left, radius] = [BASE_OVERHANG + inset, 38 - inset];
    return `<path d="M${left} ${baseTop + 1}V38a${radius} ${radius} 0 0 1 ${radius}-${radius}H${width - left - radius}a${radius} ${radius} 0 0 1 ${radius} ${radius}V${baseTop + 1}z" fill="${color}"/>`;
  };
  const basePath = `M4 0H${width - 4}q4 0 4 4v8q0 24-44 24H44Q0 36 0 12V4q0-4 4-4z`;
  const feet = [110, width - 230].map(
    (left) => `<path d="M${left} ${BASE_HEIGHT - 1}h120l-7 ${FOOT_HEIGHT + 1}h-106z" fill="#26272b"/>`,
  );
  return {
    width,
    height: baseTop + BASE_HEIGHT + FOOT_HEIGHT,
    screen: display,
    markup: `${defineGradient("base", "y", [
      [0, highlight],
      [0.12, metal],
      [0.55, metal],
      [1, shade],
    ])}
    ${defineGradient("corners", "x", [
      [0, shade],
      [0.012, highlight],
      [0.035, shade],
      [0.12, `${metal}00`],
      [0.88, `${metal}00`],
      [0.965, shade],
      [0.988, highlight],
      [1, shade],
    ])}
    ${defineGradient("recess", "x", [
      [0, shade],
      [0.14, metal],
      [0.86, metal],
      [1, shade],
    ])}
    ${drawLid(0, shade)}${drawLid(1, metal)}${drawLid(4, "#222327")}${drawLid(6, GLASS_COLOR)}
    ${drawRect({ left: BASE_OVERHANG + 6, top: baseTop - 24, width: width - 2 * BASE_OVERHANG - 12, height: 25 }, 0, 'fill="#18191c"')}
    ${clipToRect("laptop-display", display, 8, drawScreen(display))}
    ${drawCamera(width / 2, 19, 4.5)}
    <g transform="translate(0 ${baseTop})">
      ${feet.join("")}<path d="${basePath}" fill="url(#base)"/><path d="${basePath}" fill="url(#corners)" opacity=".55"/>
      <path d="M${width / 2 - 130} 0h260q-2 15-20 15h-220q-18 0-20-15z" fill="url(#recess)" stroke="${shade}" stroke-opacity=".45"/>
    </g>`,
  };
}

export function drawDevice(name: DeviceName, content: ScreenContent, style: DeviceStyle): DeviceDrawing {
  const drawFrame = { browser: drawBrowser, phone: drawPhone, laptop: drawLaptop }[name];
  return { ...drawFrame(content, style), pixels: content.pixels };
}
