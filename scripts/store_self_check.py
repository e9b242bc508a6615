"""Stores the result that `examiner doctor` expects. Run it when the shipped model, the sample or the layout changes."""

from examiner_app.engine.model import Model
from examiner_app.workflow.self_check import STORED, run_example

if __name__ == "__main__":
    STORED.write_text(run_example(Model.load(device="cpu")).model_dump_json(indent=1) + "\n", encoding="utf-8")
