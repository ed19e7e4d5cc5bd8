// How the run ended, and how to repeat it.

import { button, element, fill, make } from "page/dom";
import { failedStep, verdict } from "page/run";
import { copier, excerpt, folded, grouped } from "page/text";
import { show } from "page/view";

export function drawVerdict() {
  const { failure, run, remark, command } = verdict;
  const header = element("verdict");
  header.classList.toggle("failed", failure !== null);
  document.title =
    failure === null ? `${run ?? "A run"} · xactor` : `Failed: ${excerpt(failure, 80)} · xactor`;
  const outcome = failure === null ? `${run} passed` : `${run ?? "The run"} failed: `;
  const title = make("h1", "", failure === null && run === null ? "A run of xactor" : outcome);
  if (failure !== null) title.append(folded(failure));
  const jump = button("", () => show({ step: failedStep }), `Go to step ${grouped(failedStep + 1)}`);
  jump.id = "to-failure";
  jump.title = "The step that failed (F)";
  fill(
    header,
    title,
    failedStep >= 0 && jump,
    make(
      "p",
      "",
      remark && `${remark}. `,
      command && make("span", "", "To repeat it: ", make("code", "", command), " ", copier("Copy", command)),
    ),
  );
}
