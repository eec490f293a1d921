// better-sqlite3, as clients.py drives it.
const Database = require("better-sqlite3");

const db = new Database(process.argv[3]);
db.loadExtension(process.argv[2]);
require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    for (const sql of JSON.parse(line)) {
      const statement = db.prepare(sql);
      if (statement.reader) for (const _ of statement.iterate());
      else statement.run();
    }
    console.log();
  })
  .on("close", () => db.close());
