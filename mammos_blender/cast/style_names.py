"""The names that an artist uses for styles and body parts. Light enough for the panel and the cast rules."""

STYLES = {
    "confident": "Chest out, elbows wide and a swagger",
    "drunk": "Loose and swaying, on a wide track",
    "elderly": "Slow and stooped, with short steps",
    "happy": "Springy, with the head up and a big swing of the arms",
    "limping": "Sparing one leg",
    "sad": "Slow, with the head and shoulders down",
    "scared": "Hunched, with the hands drawn up",
    "sneaking": "Crouched, with long, careful steps",
    "zombie": "Stiff, with the arms held out",
}
PARTS = ("trunk", "head", "left_arm", "right_arm", "left_leg", "right_leg")
MAX_STRENGTH = 1.5  # 1 is as strong as the example, and more exaggerates it
MAX_AMOUNT = 2.0  # of fractal variation
MAX_VARIED_SECONDS = 1800
