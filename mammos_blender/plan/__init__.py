"""Where and when: anchors, paths and the timeline."""
