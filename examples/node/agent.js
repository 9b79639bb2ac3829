// An agent made from the .proto files alone. It knows no rules, and prefers the middle move.
//
//   npm install --prefix examples/node
//   plyground run --game connect4 --agent "node=cmd:node examples/node/agent.js" random
"use strict";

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
const client = new AgentService(env.PLYGROUND_SERVER, credentials, { "grpc.enable_http_proxy": 0 });
const metadata = new grpc.Metadata();
metadata.set("authorization", `Bearer ${env.PLYGROUND_TOKEN}`);

const stream = client.play(metadata);
stream.write({ events: [{ hello: { version: env.PLYGROUND_VERSION } }] });
stream.on("data", (frame) => {
  const events = frame.events.flatMap(answers);
  if (events.length) stream.write({ events });
});
stream.on("end", () => process.exit(0));
stream.on("error", (error) => {
  console.error(error.details);
  process.exit(1);
});
