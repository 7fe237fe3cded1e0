import { judge } from "./judge";
import { vision } from "./vision";

export const visionNodes = [judge, vision] as const;
