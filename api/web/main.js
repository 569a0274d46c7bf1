import { Bench } from "./link/bench.js";
import { Tether } from "./link/tether.js";
import { takeTokenFromAddress } from "./link/token.js";
import { banners } from "./panel/banners.js";
import { header } from "./panel/header.js";
import { messages } from "./panel/messages.js";
import { navigation } from "./panel/navigation.js";
import { signIn } from "./panel/sign_in.js";
import { element } from "./plot/dom.js";
import { driveView } from "./views/drive/drive.js";
import { healthView } from "./views/health.js";
import { learningView } from "./views/learning.js";
import { liveView } from "./views/live.js";
import { runsView } from "./views/runs/runs.js";

const bench = new Bench();
const tether = new Tether(bench);
takeTokenFromAddress();
addEventListener("hashchange", () => takeTokenFromAddress() && bench.reconnect());

const views = [
  liveView(bench),
  driveView(bench, tether),
  learningView(bench),
  runsView(bench),
  healthView(bench),
];
document.body.append(
  element("header", {}, header(bench), navigation(bench, views), ...banners(bench, tether)),
  element("main", {}, signIn(bench), ...views.map((view) => view.element)),
  messages,
);
bench.reconnect();
