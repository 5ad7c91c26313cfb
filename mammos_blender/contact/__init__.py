"""Does this body touch that?"""
