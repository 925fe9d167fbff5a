// The chat page. `/?model=NAME` talks to one of several served bundles.

import { ChatView } from "./view.js";

const model = new URLSearchParams(location.search).get("model");
const view = new ChatView({ opening: model ? { model } : {}, thinking: true, page: true });
document.querySelector("main").replaceChildren(view.element);
