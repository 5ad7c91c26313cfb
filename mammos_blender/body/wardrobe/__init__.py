"""Skin, clothes and hair, tailored once for a man and once for a woman, and carried to any build by shape modes."""
