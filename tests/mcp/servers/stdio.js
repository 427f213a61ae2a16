// The notes server, on standard input and output.
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { notesServer } from "./notes.js";

serveStdio(notesServer);
