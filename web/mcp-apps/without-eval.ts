import { config } from "zod";

// As it makes its first schema, zod tries whether it may compile code, which breaches the Content-Security-Policy.
config({ jitless: true });
