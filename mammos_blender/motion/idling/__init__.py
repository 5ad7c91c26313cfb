"""The postures that people take up while they wait, keep for a while, and change."""
