"""What each statistic means and what counts as good, for the window's tooltips."""

import re

_KAPPA_BANDS = (
    "0 is no better than chance and 1 is perfect. Up to 0.20 is called slight, to "
    "0.40 fair, to 0.60 moderate, to 0.80 substantial, and above that almost perfect. "
    "Calibrated examiners usually aim for more than 0.60."
)
_SHARE_BANDS = "100% is perfect. As a rough guide, 80% is good and 90% very good."
_BY_OVERLAP = (
    "An affected tooth counts as found only if the model's outline overlaps the "
    "examiners' by more than the study's cut-off. Otherwise it counts as negative, "
    "even if the model called it affected. So a figure far below that by presence "
    "means that the outlines differ, and either side's may be the rough ones."
)
_GWET = (
    "Agreement beyond chance that, unlike kappa, stays fair when nearly all photos "
    "have one grade."
)

INTERVAL = (
    "The two numbers in brackets are the 95% confidence interval: the range in which "
    "the true figure probably lies. Narrower is better, and takes more patients."
)

MEANINGS = {
    "Observed agreement": (
        "How often two examiners give a photo the same grade. 1 is always. Above 0.80 "
        "is usually good, but some of it is luck, so look at kappa too."
    ),
    "Photos where all agree": (
        "The share of photos to which every examiner gave the same grade. Nearer 1 is "
        "better. It falls as examiners are added."
    ),
    "Fleiss' kappa": (
        f"How far all the examiners agree, beyond what luck would give. {_KAPPA_BANDS}"
    ),
    "Cohen's kappa": (
        "How far two examiners agree, beyond what luck would give. Every difference "
        f"counts the same. {_KAPPA_BANDS}"
    ),
    "Linear kappa": (
        "Kappa that gives part credit for a near miss: two grades apart is twice as "
        f"bad as one. {_KAPPA_BANDS}"
    ),
    "Quadratic kappa": (
        "Kappa that mostly forgives a near miss: two grades apart is four times as "
        f"bad as one. {_KAPPA_BANDS}"
    ),
    "Krippendorff's alpha": (
        "Agreement beyond chance, even if some examiners skipped photos. Nominal "
        "counts every difference the same; ordinal forgives near misses. 0.80 or more "
        "is reliable, and under 0.67 is not."
    ),
    "Gwet's AC1": f"{_GWET} 1 is perfect, and above 0.60 is usually taken as good.",
    "Gwet's AC2": (
        f"{_GWET} It gives part credit for a near miss. 1 is perfect, and above 0.80 "
        "is usually taken as good."
    ),
    "Dice": (
        "How much two outlines overlap: 0 is not at all, and 1 (100%) is exactly. "
        "Above 0.7 is usually taken as good. Small areas score lower."
    ),
    "IoU": (
        "The area that two outlines share, over the area that either covers. 1 (100%) "
        "is exactly the same, and above 0.5 is usually taken as good."
    ),
    "Hausdorff 95": (
        "How far apart two outlines' edges lie, ignoring the worst 5%. Lower is "
        "better, and 0 is the same edge."
    ),
    "Matched": (
        "The share of the separate outlined areas that both examiners drew. Nearer 1 "
        "is better."
    ),
    "ICC": (
        "How well examiners agree on a size, a count or another measurement. Under 0.5 "
        "is poor, to 0.75 moderate, to 0.9 good, and above that excellent."
    ),
    "Mean difference": (
        "How much higher the first examiner measures than the second, on average. "
        "Near 0 is good. If the interval leaves out 0, one of them measures higher."
    ),
    "Limit of agreement": (
        "About 95% of the differences between the two lie between the lower and the "
        "upper limit. They agree well enough if a difference that large would not "
        "change what you do."
    ),
    "Bland-Altman": (
        "Each difference between two examiners, against the mean of their two values. "
        "A narrow, level band around 0 is good."
    ),
    "Threshold": (
        "The grade from which the condition counts as present. The figures at a "
        "threshold ask only whether a photo is below it or not."
    ),
    "Special codes": (
        "Whether examiners agree that a photo can be graded and, if not, on the code "
        "that says why."
    ),
    "Both drew": "Photos on which both examiners drew an outline.",
    "One drew": "Photos on which only one drew an outline. Fewer is better.",
    "Neither": "Photos on which neither drew an outline. They have no Dice.",
    "STAPLE": (
        "A way to combine outlines that gives more weight to the examiners who agree "
        "with the rest. An examiner's figures against it are better nearer 1."
    ),
    "Re-test": (
        "An examiner's second reading of the same photos, against their own first. A "
        "kappa above 0.80 is the usual aim."
    ),
    "Balanced accuracy": (
        "The share graded correctly, with each grade counting equally however rare it "
        "is. Guessing gives 50% with two grades and 33% with three. " + _SHARE_BANDS
    ),
    "Accuracy": (
        "The share of photos given the right answer. It flatters when one grade is "
        "common, so it is good only if well above that grade's share."
    ),
    "Sensitivity": (
        "Of those that have the condition, the share that were found. When it is low, "
        f"cases are missed. {_SHARE_BANDS}"
    ),
    "Specificity": (
        "Of those without the condition, the share rightly left alone. When it is "
        f"low, there are false alarms. {_SHARE_BANDS}"
    ),
    "Precision": (
        "Of those said to have the condition, the share that really do (the positive "
        f"predictive value). It falls when the condition is rare. {_SHARE_BANDS}"
    ),
    "Positive predictive value": (
        "Of those said to have the condition, the share that really do. It falls when "
        f"the condition is rarer than in this study. {_SHARE_BANDS}"
    ),
    "Negative predictive value": (
        "Of those said to be free of the condition, the share that really are. It "
        f"falls when the condition is commoner than in this study. {_SHARE_BANDS}"
    ),
    "Difference": (
        "The first figure minus the second, on the same photos. If its interval "
        "includes 0, the study has not shown that they differ."
    ),
    "p (paired)": (
        "How often luck alone would give a difference this large on the same photos. "
        "Below 0.05 is usually taken as a real difference."
    ),
    "Brier score": (
        "How far a model's probabilities are from what was true. 0 is perfect, and "
        "always saying 50% gives 0.25."
    ),
    "Exactly right": "The share of photos given the very grade that the reference has.",
    "False marks for each tooth": (
        "How many areas a model outlines, on average, where the reference has none. "
        "Lower is better."
    ),
    "Recall": (
        "Of the photos that have a grade in the reference, the share that were given "
        f"that grade. {_SHARE_BANDS}"
    ),
    "Learning curve": (
        "How well a model does as it learns from more photos. While it still climbs, "
        "more photos will help."
    ),
    "Prevalence in patients": (
        "The share of the patients who have at least one such tooth, among the teeth "
        "that were photographed. The true share may be higher if other teeth were not."
    ),
    "Prevalence in teeth": (
        "The share of the graded teeth that reach the threshold. Its interval allows "
        "for one patient's teeth being alike."
    ),
    "Affected or filled teeth per patient": (
        "The mean number of a patient's photographed teeth that reach the threshold or "
        "have a filling, each counted once. As in DFT, missing teeth are not counted."
    ),
    "Teeth seen": (
        "How many of the patient's teeth were photographed and graded. Nothing is "
        "known of the others."
    ),
    "F1": (
        "Sensitivity and precision in one figure, which is high only if both are. "
        + _SHARE_BANDS
    ),
    "AUC": (
        "The chance that a photo with the condition gets a higher score than one "
        "without. 50% (0.5) is guessing, 70% acceptable, 80% good and 90% excellent. "
        "A photo with no answer gets the worst score that it could have."
    ),
    "By overlap": _BY_OVERLAP,
    "By presence": (
        "An affected tooth counts as found if the model says that it is affected, "
        "whatever it outlines. Higher is better."
    ),
    "At worst": "The figure if the panel settles every dispute against the model.",
    "At best": "The figure if the panel settles every dispute in the model's favour.",
    "End to end": (
        "The whole way from photo to grade, on every tooth. The detector's mistakes "
        "count too, so this is what to expect on new photos."
    ),
    "As published": (
        "The easier test of Duong et al. (2021): which of two classes, on affected "
        "teeth alone. Use it only to compare with that paper."
    ),
    "Folds": (
        "The patients are dealt into groups. Each group is tested in turn by a model "
        "that learnt only from the others. Five or ten groups are usual."
    ),
    "Positive class": "The grade that sensitivity, specificity and the like are about.",
    "SVM": "A support vector machine: a classifier that draws a border between grades.",
    "Random forest": "A classifier in which many decision trees vote.",
    "Nearest neighbours": "A classifier that copies the most similar teeth's grade.",
    "Boosted trees": "A classifier of decision trees, each correcting the last.",
    "Logistic regression": "A classifier that adds up weighted measurements.",
    "Richer features": "A classifier that also uses the lesion's colour and texture.",
    "Automatic choice": (
        "The classifier that did best on the training teeth. Quote this one: picking "
        "the best row afterwards flatters the result."
    ),
    "Detector alone": "The detector's own grade. A useful classifier beats it.",
    "Paper's pipeline": "The method of Duong et al. (2021), for comparison.",
    "Majority class": "Always the commonest grade. Anything useful must beat this.",
    "Feature importance": (
        "How much worse a classifier gets without one measurement. A longer bar "
        "means that it relies on it more."
    ),
    "Exact grade": (
        "How often the very grade of the reference was given. Higher is better."
    ),
    "Change in points": (
        "With the drafts minus without them, in percentage points. Above 0, the drafts "
        "helped. If the interval includes 0, that may be luck."
    ),
    "Median seconds": (
        "Half of the photos took less time than this, so a coffee break does not count."
    ),
    "Talked into an error": (
        "The examiner was right when blind, and then took a wrong draft. It is counted "
        "out of the wrong drafts on photos that they had right. Fewer is better."
    ),
    "Talked out of an error": (
        "The examiner was wrong when blind, and then took a right draft. It is counted "
        "out of the right drafts on photos that they had wrong. More is better."
    ),
    "Wrong drafts followed": (
        "How often a wrong draft overturned a right answer. Lower is better."
    ),
    "Right drafts followed": (
        "How often a right draft overturned a wrong answer. Higher is better."
    ),
    "Smoothness": "1 for a rounded lesion, and lower the more ragged its edge is.",
    "Area ratio": "The lesion's area over the tooth's.",
    "Convex area": "The area inside a string pulled tight around the lesion.",
    "Standard deviation": "How much the trials vary. Lower is steadier.",
    "t-test": (
        "p is how often luck alone would give a difference this large. Below 0.05 is "
        "usually taken as a real difference."
    ),
    "Loss": (
        "How wrong the network still is as it learns. Lower is better. If it rises on "
        "photos kept aside, the network is memorising."
    ),
}
"""By the statistic's name, as tables and figures give it."""

# The longest first, so that "balanced accuracy" is not taken for "accuracy".
_LONGEST_FIRST = sorted(MEANINGS, key=len, reverse=True)
_ANY_NAME = re.compile(
    r"\b(" + "|".join(map(re.escape, _LONGEST_FIRST)) + r")(?!\w)",
    re.IGNORECASE | re.ASCII,
)
_NAME_AS_LISTED = {name.casefold(): name for name in MEANINGS}


def explain_statistics(words: str) -> str:
    """A paragraph for each statistic that a heading or a sentence names, or ""."""
    found = [_NAME_AS_LISTED[name.casefold()] for name in _ANY_NAME.findall(words)]
    return "\n\n".join(f"{name}: {MEANINGS[name]}" for name in dict.fromkeys(found))
