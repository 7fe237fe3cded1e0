import { collect } from "./collect";
import { fanout } from "./fanout";
import { loop } from "./loop";
import { pick } from "./pick";
import { router } from "./router";
import { until } from "./until";

export const flowNodes = [fanout, collect, router, pick, loop, until] as const;
