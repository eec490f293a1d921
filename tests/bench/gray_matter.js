// The usual way to query notes from Node: read and parse them all. Prints how many match.
const fs = require("node:fs");
const path = require("node:path");
const matter = require("gray-matter");

function count(folder) {
  let matches = 0;
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) matches += count(file);
    else if (file.endsWith(".md") && matter(fs.readFileSync(file, "utf8")).data.rating === 5) matches++;
  }
  return matches;
}

console.log(count(process.argv[2]));
