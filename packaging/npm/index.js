const path = require("node:path");

function getLoadablePath() {
  return path.join(__dirname, "datanotes.so");
}

function load(connection) {
  connection.loadExtension(getLoadablePath());
}

module.exports = { getLoadablePath, load };
