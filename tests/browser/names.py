"""Names that strain a layout."""

LONG_WORD = "SpatioTemporalAttentionTransformerWithLocalBinaryPatternsAndGaborEnergy"
AWKWARD = (
    "Laboratory for Affective Computing and Social Signal Processing, Faculty of Engineering",
    "情感计算与人脸表情识别联合实验室",
    LONG_WORD,
    "<script>alert(1)</script>",
)
