"""Any humanoid armature as our skeleton, and a motion as its keys."""
