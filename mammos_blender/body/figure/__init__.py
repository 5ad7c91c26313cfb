"""One clothed person: made here, from SMPL-X, or after the artist's own character."""
