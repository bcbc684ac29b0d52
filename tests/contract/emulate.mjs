// Runs the independent GitHub emulator on the given port. Its own command line needs a newer Node.
import { createEmulator } from "emulate";

const seed = {
  tokens: { "bot-token": { login: "seenit-account" }, "reporter-token": { login: "reporter" }, "owner-token": { login: "example" } },
  github: {
    users: [{ login: "example" }, { login: "seenit-account" }, { login: "reporter" }],
    repos: [{ owner: "example", name: "teapot" }],
  },
};
await createEmulator({ service: "github", port: Number(process.argv[2]), seed });
console.log("ready");
