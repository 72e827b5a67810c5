"""The grader's fixed settings. They were chosen on DentalAI's training split."""

DETECTORS_SCORES = "detector's scores"
DETECTORS_EMBEDDING = "detector's embedding"
ENCODERS_SCORES = "encoder's scores"
BLOCK_WEIGHTS = {DETECTORS_SCORES: 1.5, ENCODERS_SCORES: 1.5, DETECTORS_EMBEDDING: 0.5}
"""Any other block of features weighs 1. DentalAI's teeth would do without the
embedding, but it makes up for scores that fail on another clinic's photos."""

PENALTIES = (0.1, 0.3, 1, 3, 10)
"""Those that ridge regression chooses from, for rows whose length is about 1."""
MOST_DIRECTIONS = 600
"""Its weights are a mix of at most this many rows, so time grows as the rows do."""

# The prior standard deviations of the logistic model's coefficients.
SHARED_SLOPE = 3
OWN_SLOPE = 1.5
UNORDERED_SLOPE = 2
INTERCEPT = 10

BALANCE = 3
"""In choosing a grade, how much balanced accuracy counts beside kappa."""
LEAST_KAPPA = 0.6
"""A grader that expects less than this grades no more boldly for it."""
EXTRA_PHOTOS = 1
"""Added to each class's count, so that a very rare one is not given too freely."""

SETTINGS = (
    BLOCK_WEIGHTS,
    PENALTIES,
    MOST_DIRECTIONS,
    (SHARED_SLOPE, OWN_SLOPE, UNORDERED_SLOPE, INTERCEPT),
    (BALANCE, LEAST_KAPPA, EXTRA_PHOTOS),
)
"""What a stored grader depends on."""
