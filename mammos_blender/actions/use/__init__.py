"""Using the things that carry behaviours."""
