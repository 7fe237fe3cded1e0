import type { ReactNode } from "react";
import { describeToken } from "../../core/brand/token-values";
import { formatCount } from "../../core/format";
import { Disclosure } from "../../ui/form";
import styles from "./KitEditor.module.css";
import { type KitProps, RemoveButton } from "./kit-editing";

/** Lists the imported tokens that have no editor of their own. */
export function TokenSection({ kit }: KitProps): ReactNode {
  if (kit.tokens.length === 0) return null;
  return (
    <Disclosure label={`${formatCount(kit.tokens.length, "other token")}, such as spacing and corners`}>
      <ul className={styles.rows}>
        {kit.tokens.map((token, index) => {
          const name = token.path.join(".");
          return (
            <li key={name} className={styles.tokenRow}>
              <span>{name}</span>
              <span>{describeToken(kit, token)}</span>
              <RemoveButton list="tokens" index={index} name={name} />
            </li>
          );
        })}
      </ul>
    </Disclosure>
  );
}
