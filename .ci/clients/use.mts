// Record and search through the generated TypeScript client.
import createClient from "openapi-fetch";
import type { paths } from "./schema.js";

declare const process: { env: Record<string, string> };

const client = createClient<paths>({
  baseUrl: process.env.DECISIS_API_URL,
  headers: { Authorization: `Bearer ${process.env.DECISIS_API_TOKEN}` },
});
const params = { path: { org: "acme" } };
const made = await client.POST("/v1/orgs/{org}/decisions", {
  params,
  body: { question: "Which cache?", because: "Reads are slow." },
});
const found = await client.POST("/v1/orgs/{org}/precedents", { params, body: { text: "cache" } });
if (!made.data || found.data?.items[0]?.decision.id !== made.data.id) {
  throw new Error(JSON.stringify([made.error, found.error, found.data]));
}
console.log("The generated TypeScript client records and searches.");
