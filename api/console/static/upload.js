// Files that are dropped or chosen: maps to store, and scans to localize.
import { ask } from "./api.js";
import { demoMap } from "./demo-map.js";
import { byId, inputById } from "./dom.js";
import { chooseMap, localizeText } from "./localize.js";
import { formDialog } from "./notices.js";

const MAP_MEMBER = /"(landmarks|grid|info)"\s*:/;
const PERCEPTION_MEMBER = /"perception"\s*:/;

/** They may come one at a time. @type {{yaml?: File, image?: File, json?: File}} */
let files = {};
/** The id whose replacement the user has been warned of. */
let replaceable = "";

/** @param {File} file */
const roleOf = ({ name }) => (/\.ya?ml$/i.test(name) ? "yaml" : /\.(json|txt)$/i.test(name) ? "json" : "image");

const chosenId = () => inputById("map-id").value.trim();

/** @type {(id: string, body: unknown) => Promise<void>} */
async function storeMap(id, body) {
  await ask("PUT", `/v1/maps/${encodeURIComponent(id)}`, body);
  location.hash = "localize";
  await chooseMap(id);
}

function chosenBody() {
  if (files.json) return files.json;
  if (!files.yaml) throw new Error("Add the map's YAML file, which gives its scale and origin.");
  if (!files.image) throw new Error("Add the image that the YAML file names.");
  const form = new FormData();
  form.set("yaml", files.yaml);
  form.set("image", files.image);
  return form;
}

const dialog = formDialog("map-dialog", async () => {
  if (chosenId() !== replaceable && (await isStored(chosenId()))) {
    replaceable = chosenId();
    showChoice();
    throw new Error(`${replaceable} is stored, and robots may be using it. Replace it, or choose another name.`);
  }
  await storeMap(chosenId(), chosenBody());
});

/** Asks the service, since the page's list may be old. @param {string} id */
const isStored = (id) => ask("GET", `/v1/maps/${encodeURIComponent(id)}`).then(() => true, (error) => {
  if (error.cause !== 404) throw error;
  return false;
});

function showChoice() {
  byId("map-chosen").textContent = Object.values(files).map(({ name }) => name).join(" + ");
  byId("store-map").textContent = replaceable && replaceable === chosenId() ? "Replace" : "Store";
}

/** @param {File[]} added */
function openDialog(added) {
  if (!dialog.open) {
    [files, replaceable, inputById("map-id").value, inputById("map-files").value] = [{}, "", "", ""];
    dialog.showModal();
  }
  for (const file of added) {
    if (files.json || roleOf(file) === "json") files = {};
    files[roleOf(file)] = file;
    inputById("map-id").value ||= file.name.replace(/\.\w+$/, "").replace(/[^\w.-]+/g, "-").replace(/^[_.-]+/, "");
  }
  showChoice();
}

/** @param {File[]} dropped */
async function takeDrop(dropped) {
  if (dropped.length === 1 && roleOf(dropped[0]) === "json" && !dialog.open) {
    const text = await dropped[0].text();
    if (PERCEPTION_MEMBER.test(text) || !MAP_MEMBER.test(text)) return localizeText(text);
  }
  openDialog(dropped);
}

export function startUploads() {
  byId("add-map").onclick = () => openDialog([]);
  byId("add-demo-map").onclick = async () =>
    (await isStored("demo")) ? chooseMap("demo") : storeMap("demo", demoMap());
  inputById("map-files").onchange = () => openDialog([...(inputById("map-files").files ?? [])]);
  inputById("map-id").oninput = showChoice;
  document.ondragover = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  };
  document.ondragleave = () => document.body.classList.remove("dropping");
  document.ondrop = async (event) => {
    document.body.classList.remove("dropping");
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    await takeDrop([...event.dataTransfer.files]);
  };
}
