import type { MouseEvent, ReactElement } from "react";
import { navigateTo } from "../../editor/session/route";
import logo from "../../ui/logo.svg";
import styles from "./HomeLink.module.css";

function handleHomeClick(event: MouseEvent): void {
  if (event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  navigateTo();
}

export function HomeLink(): ReactElement {
  return (
    <>
      <a className={styles.home} href="/" onClick={handleHomeClick}>
        <img src={logo} alt="" width={22} height={22} />
        Workflows
      </a>
      <span className={styles.separator} aria-hidden>
        /
      </span>
    </>
  );
}
