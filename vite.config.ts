import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  builder: {},
  environments: {
    client: {
      build: {
        outDir: "dist/studio",
        assetsDir: "static",
        assetsInlineLimit: 0,
        reportCompressedSize: false,
        // The studio is served from localhost, so the size of a chunk costs little.
        chunkSizeWarningLimit: 2000,
        // Libraries carry directives for React's server components and compiler, which mean nothing here.
        rolldownOptions: { onLog: (level, log, print) => log.code === "MODULE_LEVEL_DIRECTIVE" || print(level, log) },
      },
    },
    ssr: {
      // These load at start-up as over 150 small modules, which takes longer than the server's own code.
      resolve: { noExternal: ["zod", "hono", "diff", "fflate", "p-queue", "culori", "p-timeout", "eventemitter3"] },
      build: {
        outDir: "dist/server",
        target: "node20",
        rolldownOptions: {
          input: { burnish: "server/cli/burnish.ts", "setup-browser": "server/cli/setup-browser.ts" },
          output: { chunkFileNames: "[name]-[hash].js" },
        },
      },
    },
  },
});
