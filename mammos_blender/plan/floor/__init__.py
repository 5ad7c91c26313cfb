"""The floor as the planner sees it, and who takes it up."""
