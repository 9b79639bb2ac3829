// An agent made from the .proto files alone. It knows no rules, and prefers the middle move.
//
//   npm install --prefix examples/node
//   plyground run --game connect4 --agent "node=cmd:node examples/node/agent.js" random
//   node examples/node/agent.js NAME JOIN_CODE    (joins a server by itself)
"use strict";

const crypto = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const grpc = require("@grpc/grpc-js");
const loader = require("@grpc/proto-loader");

const env = process.env;
const definition = loader.loadSync("plyground/v1/agents.proto", {
  includeDirs: [path.join(__dirname, "../../protos")],
  defaults: true,
  oneofs: true,
});
const { AgentService } = grpc.loadPackageDefinition(definition).plyground.v1;

function choose(turn) {
  return turn.legalMoves[Math.floor(turn.legalMoves.length / 2)];
}

// What to say to one of the referee's events. Most need nothing.
function answers(event) {
  switch (event.event) {
    case "welcome":
      console.error(`Connected as ${event.welcome.name}.`);
      return [];
    case "matchStart":
      return [{ ready: { matchId: event.matchStart.matchId } }];
    case "turn": {
      const { matchId, number } = event.turn;
      return [{ reply: { matchId, turn: number, move: choose(event.turn) } }];
    }
    default:
      return [];
  }
}

const credentials = env.PLYGROUND_TLS
  ? grpc.credentials.createSsl(env.PLYGROUND_TLS_CA ? fs.readFileSync(env.PLYGROUND_TLS_CA) : null)
  : grpc.credentials.createInsecure();
const server = env.PLYGROUND_SERVER || "localhost:50051";
const client = new AgentService(server, credentials, {
  "grpc.enable_http_proxy": 0,
  "grpc.max_reconnect_backoff_ms": 2000,
});
const hello = { version: env.PLYGROUND_VERSION, processId: crypto.randomUUID() };
const wasStartedByReferee = env.PLYGROUND_TOKEN && !env.PLYGROUND_VERSION;
const PASSING = ["UNAVAILABLE", "ABORTED", "RESOURCE_EXHAUSTED", "INTERNAL"];

function play(token) {
  const metadata = new grpc.Metadata();
  metadata.set("authorization", `Bearer ${token}`);
  const stream = client.play(metadata);
  stream.write({ events: [{ hello }] });
  stream.on("data", (frame) => {
    const events = frame.events.flatMap(answers);
    if (events.length) stream.write({ events });
  });
  stream.on("error", (error) => console.error(error.details));
  stream.on("status", ({ code }) => {
    if (wasStartedByReferee || !PASSING.includes(grpc.status[code])) process.exit(code ? 1 : 0);
    setTimeout(play, 2000, token);
  });
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

// The token owns the name, so it is kept for the next time.
function register(name, joinCode) {
  if (!name) fail("Usage: node agent.js NAME [JOIN_CODE]");
  const file = `${encodeURIComponent(`${name}@${server}`)}.token`;
  if (!fs.existsSync(file)) fs.writeFileSync(file, crypto.randomUUID(), { mode: 0o600 });
  const token = fs.readFileSync(file, "utf8").trim();
  client.register({ name, token, joinCode }, (error) => (error ? fail(error.details) : play(token)));
}

if (env.PLYGROUND_TOKEN) play(env.PLYGROUND_TOKEN);
else register(...process.argv.slice(2));
