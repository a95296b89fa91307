// One process and one browser for every scenario.
import "./basics.js";
import "./blocks.js";
import "./panes.js";
import "./typing.js";
