// An agent made from the .proto files alone. It knows no rules, and prefers the middle move.
//
//   npm install --prefix examples/node
//   plyground run --game connect4 --agent "node=cmd:node examples/node/agent.js" random
//   node examples/node/agent.js NAME JOIN_CODE    (joins a server by itself)
"use strict";

const crypto = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const { promisify } = require("node:util");
const grpc = require("@grpc/grpc-js");
const loader = require("@grpc/proto-loader");

const env = process.env;
let [name, joinCode] = env.PLYGROUND_TOKEN ? [] : process.argv.slice(2);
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
      name = event.welcome.name;
      console.error(`Connected as ${name}.`);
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
const isLoopback = /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/i.test(server);
// A proxy could read a token that has no TLS, so then only grpc_proxy turns it on.
const mayUseProxy = !isLoopback && (env.PLYGROUND_TLS || env.grpc_proxy);
const client = new AgentService(server, credentials, {
  "grpc.enable_http_proxy": mayUseProxy ? 1 : 0,
  "grpc.max_reconnect_backoff_ms": 2000,
});
// A referee that starts this program ignores maxSeats: end its command with ",max_seats=8" there.
const hello = { version: env.PLYGROUND_VERSION, processId: crypto.randomUUID(), maxSeats: 8 };
const wasStartedByReferee = env.PLYGROUND_TOKEN && !env.PLYGROUND_VERSION;
const PASSING = ["UNAVAILABLE", "ABORTED", "RESOURCE_EXHAUSTED", "INTERNAL"];
const allowsPlaintext = /^(1|true|t|yes|y|on)$/i.test(env.PLYGROUND_PLAINTEXT);
const call = (method, request) => promisify(client[method]).call(client, request);

// Any program can listen on a loopback port, so a referee there must first prove that it knows a token.
async function findKnown(tokens) {
  const [port, challenge] = [Number(server.match(/:(\d+)$/)?.[1] ?? 443), crypto.randomUUID()];
  const proof = (sender, token) => {
    const key = crypto.createHash("sha256").update(token).digest("hex");
    return crypto.createHmac("sha256", key).update(`${sender} ${port} ${challenge}`).digest();
  };
  const proofs = tokens.map((token) => proof("caller", token));
  const answer = await call("proveToken", { name, challenge, port, proofs });
  const sender = answer.forwarded ? "forwarded-referee" : "referee";
  return tokens.find((token) => proof(sender, token).equals(answer.proof));
}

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
    setTimeout(reconnect, 2000, token);
  });
}

async function reconnect(token) {
  try {
    if (isLoopback && name && !(await findKnown([token]))) fail("The referee no longer knows this token.");
    play(token);
  } catch (error) {
    if (!PASSING.includes(grpc.status[error.code])) fail(error.details);
    setTimeout(reconnect, 2000, token);
  }
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

// The token owns the name, so it is kept for the next time: one on each line, for each referee.
async function register() {
  if (!name) fail("Usage: node agent.js NAME [JOIN_CODE]");
  const file = `${encodeURIComponent(`${name}@${server}`)}.token`;
  const kept = fs.existsSync(file) ? fs.readFileSync(file, "utf8").trim().split("\n") : [];
  let token = isLoopback ? await findKnown(kept) : kept[0];
  if (!token) {
    token = crypto.randomUUID();
    fs.appendFileSync(file, `\n${token}`, { mode: 0o600 });
  }
  await call("register", { name, token, joinCode });
  return token;
}

if (!(env.PLYGROUND_TLS || allowsPlaintext || isLoopback || server.startsWith("unix:"))) {
  fail(
    `A secret would cross the network to ${server} in the clear. ` +
      "Set PLYGROUND_TLS=1; or on a network that you trust, PLYGROUND_PLAINTEXT=1.",
  );
}
if (env.PLYGROUND_TOKEN) play(env.PLYGROUND_TOKEN);
else register().then(play, (error) => fail(error.details ?? error.message));
