// The API view: the reference of the running service, from its own OpenAPI document.
import { ask } from "./api.js";
import { curlLine, endpoint } from "./curl.js";
import { byId, fill, make, section, snippet } from "./dom.js";
import { prose, SchemaTree } from "./schema.js";

const METHODS = ["get", "put", "post", "delete"];

/** @type {(tree: SchemaTree, title: string, holder: Spec) => HTMLElement[]} */
function bodyParts(tree, title, holder) {
  const { content = {}, description } = tree.resolve(holder);
  const trees = Object.entries(content).flatMap(([type, { schema }]) => {
    const children = tree.childrenOf(schema);
    return [make("code", "hint", type), ...(children.length ? [tree.members(children)] : [])];
  });
  return [make("h3", "", title), prose(description), ...trees];
}

/** @type {(tree: SchemaTree, operation: Spec) => HTMLElement[]} */
function exampleParts(tree, { method, path, parameters, requestBody }) {
  const id = parameters.find((/** @type {Spec} */ each) => each.in === "path")?.example ?? "ID";
  const call = { method: method.toUpperCase(), path: path.replace("{id}", id) };
  if (!requestBody) return [snippet(curlLine(call))];
  /** @type {Spec[]} */
  const examples = Object.values(tree.resolve(requestBody).content["application/json"]?.examples ?? {});
  return examples.map((example) => tree.resolve(example)).flatMap(({ summary, value }) =>
    [make("p", "hint", summary), snippet(curlLine({ ...call, body: value }))]);
}

/** @type {(tree: SchemaTree, operation: Spec) => HTMLElement} */
function article(tree, operation) {
  const { method, path, summary, description, requestBody, responses } = operation;
  const parameters = operation.parameters.map((/** @type {Spec} */ { name, required, description, ...rest }) =>
    ({ name, required, node: { ...(rest.schema ?? rest.content["application/json"].schema), description } }));
  const [status, answer] = Object.entries(responses)[0];
  return make("article", { tabIndex: -1 },
    make("h2", "", summary), endpoint(method, path), prose(description), ...exampleParts(tree, operation),
    ...(parameters.length ? [make("h3", "", "Parameters"), tree.members(parameters)] : []),
    ...(requestBody ? bodyParts(tree, "Request", requestBody) : []),
    ...bodyParts(tree, `Answer ${status}`, answer));
}

/** @type {(tree: SchemaTree) => Spec[]} */
const operationsOf = (tree) => Object.entries(tree.document.paths).flatMap(([path, item]) =>
  METHODS.filter((method) => item[method]).map((method) => ({
    ...item[method], method, path,
    parameters: [...(item.parameters ?? []), ...(item[method].parameters ?? [])].map((each) => tree.resolve(each)),
  })));

async function render() {
  const tree = new SchemaTree(await ask("GET", "/openapi.json"));
  const { info, tags, components } = tree.document, operations = operationsOf(tree);
  const articles = [make("article", "", make("h2", "", `${info.title} API ${info.version}`),
    ...info.description.split("\n\n").map(prose), ...bodyParts(tree, "Errors", components.responses.Problem))];
  fill(byId("operation-index"), ...tags.map((/** @type {Spec} */ { name }) =>
    section(name, make("div", "list", ...operations.filter((each) => each.tags[0] === name).map((operation) => {
      const target = article(tree, operation);
      articles.push(target);
      const onclick = () => {
        target.scrollIntoView();
        target.focus();
      };
      return make("button", { onclick, title: operation.summary }, endpoint(operation.method, operation.path));
    })))));
  fill(byId("operations"), ...articles);
}

/** @type {() => View} */
export const startReference = () => ({ show: () => byId("operations").hasChildNodes() || render() });
