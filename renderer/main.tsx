import "./theme.css";
import "./kit/kit.css";
import { createRoot } from "react-dom/client";
import { App } from "./app.tsx";
import { connect } from "./host/connection.ts";
import { FILES } from "./notebook/files.ts";
import { IN_CELL, RunFrame } from "./notebook/run-frame.tsx";

connect();
createRoot(document.getElementById("root") as HTMLElement).render(
  IN_CELL ? (
    <App>
      <RunFrame />
    </App>
  ) : (
    <App files={FILES} />
  ),
);
