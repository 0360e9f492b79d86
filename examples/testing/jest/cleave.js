// Starts a DynamoDB for tests: `cleave serve --memory` on a free port.
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { createInterface } = require("node:readline");
const { DynamoDB } = require("@aws-sdk/client-dynamodb");

exports.startCleave = async () => {
  const server = spawn("cleave", ["serve", "--memory", "--listen", "127.0.0.1:0"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exit = once(server, "exit");
  const [line] = await Promise.race([once(createInterface(server.stdout), "line"), exit]);
  if (typeof line !== "string") throw new Error("cleave did not start");
  const client = new DynamoDB({
    endpoint: line.split(" ").pop(),
    region: "local",
    credentials: { accessKeyId: "test", secretAccessKey: "test" },
  });
  const stop = async () => {
    client.destroy();
    server.kill();
    await exit;
  };
  return { client, stop };
};
