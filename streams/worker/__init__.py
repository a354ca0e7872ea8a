"""The Faust worker: records of the frames topic in, one commit to Redis for each poll out."""
