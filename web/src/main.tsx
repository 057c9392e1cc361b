// Starts the page. A report holds its data; the explorer's page holds none, and asks the server.
import { render } from "preact";
import { App } from "./App";
import { makeCloud } from "./cloud/geometry";
import type { Page } from "./data/page";
import { Server } from "./data/server";
import { Study } from "./data/study";
import { unpack } from "./data/unpack";
import { Problem } from "./ui/controls";
import { messageOf } from "./ui/hooks";

async function open(): Promise<Study> {
  const embedded = document.getElementById("page")?.textContent;
  if (embedded) return new Study(JSON.parse(embedded) as Page);
  // Pasting the whole address over a bare one changes only the fragment, which loads nothing.
  addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());
  const server = Server.connect();
  return new Study(await server.page(), server);
}

async function start() {
  const study = await open();
  const [x, y] = await Promise.all([unpack(study.page.x), unpack(study.page.y)]);
  document.title = `${study.page.title} · scmosaic`;
  document.body.classList.toggle("explorer", study.server !== undefined);
  return <App first={study} cloud={makeCloud(x, y)} />;
}

void start()
  .catch((error: unknown) => <Problem text={messageOf(error)} />)
  .then((view) => {
    document.getElementById("loading")?.remove();
    render(view, document.body.appendChild(document.createElement("div")));
  });
