"""What crosses to the worker, and back."""
