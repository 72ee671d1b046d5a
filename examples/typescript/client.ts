// A client whose paths, requests and answers are all typed from openapi.yaml.
//
//   npm ci && npm run build && npm start
//
// Needs a service with the example maps (`make run`). RELOCD_URL and RELOCD_TOKEN say where it is.
import createClient from "openapi-fetch";
import type { paths } from "./build/schema.js";

const relocd = createClient<paths>({
  baseUrl: process.env.RELOCD_URL ?? "http://127.0.0.1:8080",
  headers: { Authorization: `Bearer ${process.env.RELOCD_TOKEN ?? ""}` },
});

const simulated = await relocd.POST("/v1/simulate", {
  body: { map: "warehouse", pose: { x: 15.5, y: 17, theta: -0.6 } },
});
if (simulated.error) throw new Error(simulated.error.detail);

const { data, error } = await relocd.POST("/v1/localize", {
  body: { map: "warehouse", perception: simulated.data.perception, count: 0 },
});
if (error) throw new Error(error.detail);

console.log(JSON.stringify({ status: data.status, pose: data.pose, probability: data.probability }));
