import { z } from "zod";

// The studio's content security policy forbids code generation. zod probes for it when the first schema is created,
// so `main.tsx` imports this module before any other.
z.config({ jitless: true });
