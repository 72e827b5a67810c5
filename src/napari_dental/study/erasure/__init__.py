"""Erasing a patient who has withdrawn consent.

`planning` finds all that is theirs, and `erasing` records that in a marker. From then
on `sweeping` removes whatever a marker names, each time that the study is opened. So an
erasure that was interrupted is finished, and a stale synced copy does not last.
"""
