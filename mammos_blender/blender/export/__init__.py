"""Handing the result on: people and what moves with them as one animation in glTF, FBX or USD."""
