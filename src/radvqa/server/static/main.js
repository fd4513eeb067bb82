// Each page's module adds itself to the router.

import "./ask.js";
import "./rate.js";
import "./review-start.js";
import "./review.js";
import "./study-start.js";
import "./study.js";
import { startRouting } from "./router.js";

startRouting();
