"""What a run is to do, worked out and checked before anything is written or trained."""
