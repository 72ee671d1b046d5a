// The console's types. Those of the API are generated from openapi.yaml.
import type { components, paths } from "relocd-schema";

type Schemas = components["schemas"];
type Json<Operation> = Operation extends { responses: { 200: { content: { "application/json": infer Body } } } }
  ? Body
  : never;

declare global {
  type Pose = Schemas["Pose"];
  type Scan = Schemas["Scan"];
  type Perception = Schemas["Perception"];
  type Hypothesis = Schemas["Hypothesis"];
  type Answer = Schemas["Answer"];
  type MapSummary = Schemas["MapSummary"];
  type LocalizeRequest = Schemas["LocalizeRequest"];
  type Located = Json<paths["/v1/localize"]["post"]>;
  type Simulated = Json<paths["/v1/simulate"]["post"]>;
  type Sampled = Json<paths["/v1/sample"]["post"]>;
  type Belief = Json<paths["/v1/beliefs"]["get"]>["beliefs"][number];

  interface Point { x: number; y: number }
  interface Beam { from: Point; to: Point }

  /** A map as it is drawn. `extent` holds points that span what the map knows. */
  interface Floor {
    extent: Point[];
    landmarks?: Schemas["Landmark"][];
    picture?: { image: ImageBitmap; origin: Pose; resolution: number };
  }

  /** A request. A body is a value to send as JSON, a file, or a form of files. */
  interface Call { method: string; path: string; body?: unknown }

  interface View { show(): unknown; hide?(): void }

  /** Any part of the OpenAPI document, which the reference walks without knowing its shape. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  type Spec = Record<string, any>;
}
