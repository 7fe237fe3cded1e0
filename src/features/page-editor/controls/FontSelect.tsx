import { ChevronDown } from "lucide-react";
import type { ReactElement } from "react";
import type { ThemeEntry } from "../../../core/editing/theme";
import { stripOpticalSize } from "../../../core/font-names";
import { getBrandKit, useBrandKit } from "../../../editor/brand/brand-kits";
import { useDocument } from "../../../editor/document/document";
import formStyles from "../../../ui/form.module.css";

/** Fonts that visitors have installed, with the generic family that stands in for each. */
const COMMON_FONTS: Record<string, string> = {
  "system-ui": "sans-serif",
  Arial: "sans-serif",
  Verdana: "sans-serif",
  "Trebuchet MS": "sans-serif",
  Georgia: "serif",
  "Times New Roman": "serif",
  "Courier New": "monospace",
};
const GENERIC_FAMILY_PATTERN = /^(serif|sans-serif|monospace|cursive|fantasy|system-ui|ui-[a-z-]+)$/;

export function getFirstFamily(fontStack: string): string {
  return (fontStack.split(",")[0] ?? "").trim().replace(/^["']|["']$/g, "");
}

/** Returns a `font-family` value for `family`, which falls back as `currentStack` does unless its kind is known. */
export function toFontStack(family: string, currentStack: string): string {
  if (GENERIC_FAMILY_PATTERN.test(family)) return family;
  const lastFamily = currentStack.split(",").at(-1)?.trim() ?? "";
  const brandFont = getBrandKit()?.fonts.find((font) => font.family === family);
  const fallback =
    brandFont?.genericFamily ??
    COMMON_FONTS[family] ??
    (GENERIC_FAMILY_PATTERN.test(lastFamily) ? lastFamily : "sans-serif");
  return `${/^[a-z]+$/i.test(family) ? family : JSON.stringify(family)}, ${fallback}`;
}

interface FontSelectProps {
  label: string;
  family: string;
  siteFonts: ThemeEntry[];
  onChange(family: string): void;
}

export function FontSelect({ label, family, siteFonts, onChange }: FontSelectProps): ReactElement {
  const workflowFonts = useDocument(({ workflow }) => workflow.fonts);
  const brandFamilies = useBrandKit()?.fonts.map((font) => font.family) ?? [];
  const siteFamilies = new Set([family, ...siteFonts.map(({ value }) => value)]);
  const selectOthers = (families: string[]): string[] =>
    [...new Set(families)].filter((name) => !siteFamilies.has(name) && !brandFamilies.includes(name));
  const groups = {
    Brand: brandFamilies,
    "In this site": [...siteFamilies].filter((name) => !brandFamilies.includes(name)),
    "In this workflow": selectOthers(workflowFonts.map((font) => stripOpticalSize(font.family))),
    "On most devices": selectOthers(Object.keys(COMMON_FONTS)),
  };
  return (
    <span className={formStyles.select}>
      <select
        className={formStyles.control}
        aria-label={label}
        value={family}
        onChange={({ target }) => onChange(target.value)}
      >
        {Object.entries(groups)
          .filter(([, families]) => families.length > 0)
          .map(([title, families]) => (
            <optgroup key={title} label={title}>
              {families.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </optgroup>
          ))}
      </select>
      <ChevronDown aria-hidden />
    </span>
  );
}
