"""Loading the handwriting model in the background."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

from examiner_app.engine.model import Model, ModelError
from examiner_app.engine.recognizer import shipped_recognizer
from examiner_app.ui.jobs import Jobs
from examiner_app.workflow.task import Task


class ModelLoader:
    """Holds the model in use, and loads it on its own thread so that the window never has to wait for it."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._thread = ThreadPoolExecutor(1, "examiner-model")
        self._loading: Future[Model] | None = None
        self.model: Model | None = None
        self.error = ""
        """Why the model that was last chosen cannot be used, or an empty string."""

    def start(self, path: Path | None) -> None:
        """Start to load a model file or, with None, the built-in model."""
        self._loading = self._thread.submit(Model.load, path)
        self._thread.submit(shipped_recognizer)  # Every analysis needs the text recognizer, and reports its failure.

    def show_progress(self) -> None:
        """Queue a job that waits for the model, so that the window shows the progress and any error."""
        self._jobs.work("Loading the model", self.wait)

    def switch_to(self, path: Path | None) -> None:
        """Replace the model in use with a model file or, with None, the built-in model."""
        self.start(path)
        self.show_progress()

    def wait(self, task: Task) -> Model:
        """Block until the model that was last chosen is ready, and return it. Call this on a worker thread only."""
        loading = self._loading
        assert loading is not None
        while wait([loading], timeout=0.02).not_done:
            task.checkpoint()
        try:
            self.model, self.error = loading.result(), ""
        except ModelError as error:
            self.model = None
            self.error = f"The model cannot be used. {error} Choose another model under Model › Models."
            raise ModelError(self.error) from error
        return self.model

    def shut_down(self) -> None:
        """Wait for the loading thread to end."""
        self._thread.shutdown()
