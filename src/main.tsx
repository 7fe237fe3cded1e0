import "./configure-zod";
import "./ui/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { retryImagesOnReconnect } from "./client/assets";
import { connectEvents } from "./client/events";
import { queries, queryClient } from "./editor/queries/queries";
import { invalidateQueriesOnEvents } from "./editor/queries/server-events";
import { cancelStrayDoubleClicks } from "./ui/double-clicks";

connectEvents();
invalidateQueriesOnEvents();
retryImagesOnReconnect();
cancelStrayDoubleClicks();
// Cards and the inspector need the default models on their first render.
void queryClient.prefetchQuery(queries.models());
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
);
