"""Trainers for the models in `models/`. Not shipped to artists."""
