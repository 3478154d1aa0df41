import "./theme.css";
import "./kit/kit.css";
import { createRoot } from "react-dom/client";
import { App } from "./app.tsx";
import { connect } from "./host/connection.ts";

connect();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
