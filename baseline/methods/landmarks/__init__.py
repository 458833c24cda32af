"""CERT's idea with pretrained channels: blendshapes and pose go into a linear model."""
