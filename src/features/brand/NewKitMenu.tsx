import { FileBraces, FileText, Globe, PencilLine } from "lucide-react";
import type { ReactElement } from "react";
import { chooseBrandSource, openNewKit } from "../../editor/brand/kit-dialog";
import { Menu, type MenuItem } from "../../ui/Menu";

const MENU_ITEMS: MenuItem[] = [
  { label: "By hand", icon: PencilLine, run: openNewKit },
  { label: "From DESIGN.md or tokens…", icon: FileBraces, run: () => chooseBrandSource(".md,.markdown,.json,.tokens") },
  { label: "From a PDF guide…", icon: FileText, run: () => chooseBrandSource(".pdf") },
  { label: "From a site…", hint: "zip or HTML", icon: Globe, run: () => chooseBrandSource(".zip,.html,.htm") },
];

export function NewKitMenu({ children }: { children: ReactElement }): ReactElement {
  return <Menu items={MENU_ITEMS}>{children}</Menu>;
}
