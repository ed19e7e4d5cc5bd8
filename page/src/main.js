import { setUpChart } from "page/chart/pane";
import { setUpControls } from "page/controls";
import { setUpDetails } from "page/details";
import { setUpKeys } from "page/keys";
import { setUpLanes } from "page/lanes/pane";
import { lanes } from "page/run";
import { drawVerdict } from "page/verdict";

document.body.style.setProperty("--lanes", `${lanes.length}`);
drawVerdict();
setUpControls();
setUpDetails();
setUpChart();
setUpLanes();
setUpKeys();
