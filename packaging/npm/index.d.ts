/** The extension's file, for a client that loads it by path. */
export function getLoadablePath(): string;

/** Loads the extension into a connection, such as a better-sqlite3 `Database`. */
export function load(connection: { loadExtension(path: string): unknown }): void;
