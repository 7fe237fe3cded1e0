import { animate } from "./animate";
import { beforeAfter } from "./before-after";
import { fill } from "./fill";
import { iterate } from "./iterate";
import { mockup } from "./mockup";
import { render } from "./render";

export const pageNodes = [iterate, render, fill, mockup, beforeAfter, animate] as const;
