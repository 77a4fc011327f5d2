// Prism's core has the interface of its default bundle, without the languages that we do not need.
declare module "prismjs/components/prism-core.js" {
  import Prism from "prismjs";
  export default Prism as typeof Prism & { manual: boolean };
}
declare module "prismjs/components/prism-python.js";
