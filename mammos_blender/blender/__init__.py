"""The only importer of bpy: properties, panels, operators, reading and baking."""
