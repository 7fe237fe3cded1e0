import { SwatchBook } from "lucide-react";
import { Popover } from "radix-ui";
import { createContext, type ReactNode, useContext, useState } from "react";
import type { BrandColor, BrandKit } from "../../core/brand/kit";
import { joinLabels } from "../../core/format";
import { useBrandKit } from "../../editor/brand/brand-kits";
import { findSession } from "../../editor/session/active-session";
import styles from "./Brand.module.css";

/** Gives color inputs their kit on a screen that has no editor session. */
export const BrandKitContext = createContext<{ kit: BrandKit | undefined } | undefined>(undefined);

interface SwatchProps {
  kit: BrandKit | undefined;
  /** A hex color. */
  value: string | undefined;
  onChange(color: string): void;
}

export function findBrandColor(kit: BrandKit | undefined, hex: string | undefined): BrandColor | undefined {
  return kit?.colors.find(({ value }) => value === hex?.toLowerCase());
}

export function BrandSwatches({ kit, value, onChange }: SwatchProps): ReactNode {
  if (!kit?.colors.length) return null;
  return (
    <fieldset className={styles.swatches}>
      <legend>{joinLabels("Brand", findBrandColor(kit, value)?.name)}</legend>
      <div>
        {kit.colors.map((color) => (
          <button
            key={color.name + color.value}
            type="button"
            title={joinLabels(color.name, color.value)}
            aria-pressed={color.value === value}
            style={{ color: color.value }}
            onClick={() => onChange(color.value)}
          />
        ))}
      </div>
    </fieldset>
  );
}

type ColorButtonProps = Omit<SwatchProps, "kit"> & { label: string };

function KitColorButton({ kit, label, value, onChange }: ColorButtonProps & SwatchProps): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  if (!kit?.colors.length) return null;
  const colorName = findBrandColor(kit, value)?.name;
  function chooseColor(color: string): void {
    onChange(color);
    setIsOpen(false);
  }
  return (
    <Popover.Root open={isOpen} onOpenChange={setIsOpen}>
      <Popover.Trigger className={styles.colorButton} aria-label={joinLabels(`Brand colours: ${label}`, colorName)}>
        <span>{colorName}</span>
        <SwatchBook aria-hidden />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className={styles.popover}
          aria-label="Brand colours"
          align="end"
          sideOffset={6}
          collisionPadding={8}
        >
          <BrandSwatches kit={kit} value={value} onChange={chooseColor} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function SessionColorButton(props: ColorButtonProps): ReactNode {
  return <KitColorButton {...props} kit={useBrandKit()} />;
}

/** Stands at the end of a color input. It names the input's color if that is in the kit, and offers the others. */
export function BrandColorButton(props: ColorButtonProps): ReactNode {
  const context = useContext(BrandKitContext);
  return context ? <KitColorButton {...props} kit={context.kit} /> : findSession() && <SessionColorButton {...props} />;
}
