"""Fill This Place: writing a cast that suits a scene, from a head count, a duration and a mix of activities."""
