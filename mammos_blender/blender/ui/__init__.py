"""The sidebar, and what is drawn over the viewport."""
