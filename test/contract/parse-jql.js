// Reads a JSON list of queries. Prints the conditions of each as Atlassian's parser sees them, or
// null where it finds an error.
const { readFileSync } = require("node:fs");
const { JastBuilder } = require("@atlaskit/jql-ast");

const trees = JSON.parse(readFileSync(0)).map((query) => new JastBuilder().build(query));
const conditions = trees.map((tree) => (tree.errors.length ? null : tree.query.where));

console.log(JSON.stringify(conditions, (key, value) => (key === "parent" ? undefined : value)));
