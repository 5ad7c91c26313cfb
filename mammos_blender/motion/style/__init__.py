"""Style transfer after Kwon et al., Deep Motion Transfer without Big Data, with contacts and timing added."""
