"""Stores the result that `examiner doctor` expects. Run it when a shipped network, the sample or the layout changes."""

from examiner_app.engine.model import Model
from examiner_app.workflow.self_check import STORED, run_example
from examiner_app.workflow.shipped_networks import output_summaries

if __name__ == "__main__":
    example = run_example(Model.load(device="cpu")).model_copy(update={"networks": output_summaries()})
    STORED.write_text(example.model_dump_json(indent=1) + "\n", encoding="utf-8")
