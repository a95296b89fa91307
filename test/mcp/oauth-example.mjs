// The SDK's example server and its authorization server, kept to loopback.
import { Server } from "node:net";

const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ready) {
  return listen.call(this, port, "127.0.0.1", ready);
};
await import("@modelcontextprotocol/sdk/examples/server/simpleStreamableHttp.js");
