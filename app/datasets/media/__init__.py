"""Videos, still images, face crops and audio: finding, decoding and cleaning them."""
