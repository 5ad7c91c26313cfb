"""The one error that users see."""


class PopulateError(Exception):
    """The input cannot be populated. The message names the cause and the cure."""


class StepError(PopulateError):
    """One step of one person cannot be done. `step` counts from zero, the message from one."""

    def __init__(self, person: str, step: int, action: str, problem: str, cure: str) -> None:
        super().__init__(f"{person}, step {step + 1} ({action}): {problem}. {cure}.")
        self.person, self.step, self.action, self.problem, self.cure = person, step, action, problem, cure
